from hypothesis import given
from hypothesis import strategies as st

from dnm2hw.gateware.uart.protocol import END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE, Reply, ReplyParser, frame, reply

octets = st.sampled_from([END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE]) | st.integers(0, 255)
noise = st.lists(octets, max_size=30).map(bytes)
replies = st.builds(Reply, octets, octets, st.lists(octets, min_size=4, max_size=4).map(bytes), noise)


def test_a_known_frame():
    """0xD64E is the catalogued check value of CRC-16/GENIBUS."""
    assert frame(b"123456789") == b"\xc0123456789\xd6\x4e\xc0"


@given(st.lists(replies, max_size=5), st.integers(1, 9))
def test_replies_arrive_in_pieces_of_any_size(sent, size):
    line, parser = b"".join(map(reply, sent)), ReplyParser()
    assert [parsed for at in range(0, len(line), size) for parsed in parser.feed(line[at : at + size])] == sent


@given(noise, replies)
def test_noise_costs_no_later_reply(before, sent):
    assert ReplyParser().feed(before + reply(sent))[-1] == sent


@given(replies, st.data())
def test_a_lost_or_damaged_byte_gives_no_wrong_reply(sent, data):
    line = reply(sent)
    at = data.draw(st.integers(1, len(line) - 2))
    instead = data.draw(st.lists(octets.filter(lambda byte: byte != line[at]), max_size=1))
    assert ReplyParser().feed(line[:at] + bytes(instead) + line[at + 1 :]) in ([], [sent])
