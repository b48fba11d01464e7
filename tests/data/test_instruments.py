"""Text from logic analysers, oscilloscopes, serial monitors and loggers."""

import numpy as np
import pytest

from dnm2hw.data import Layout, Reading, read_rows, read_table
from dnm2hw.data.survey import survey
from dnm2hw.errors import UserError

rng = np.random.default_rng(0)
LEVELS = rng.integers(0, 4096, 40).tolist()
STATES = ["busy" if level > 2000 else "calm" for level in LEVELS]
SKIPPING = Layout(skip_bad_lines=True)


def lines(pattern, levels=LEVELS):
    rows = enumerate(zip(levels, STATES * 2, strict=False))
    return "".join(pattern.format(n=n, t=n * 1e-6, x=x, y=y, bit=int(y == "busy")) + "\n" for n, (x, y) in rows)


def columns(table):
    return {name: cells.tolist() for name, cells in table.features.items()}


def labels(table):
    return [table.classes[label] for label in table.labels]


@pytest.mark.parametrize(
    ("radix", "code"), [("HEX", "03x"), ("HEX", "X"), ("BINARY", "012b"), ("OCTAL", "o"), ("UNSIGNED", "d")]
)
def test_a_row_of_radixes_is_followed_and_the_capture_columns_are_left_out(save, radix, code):
    head = (
        f"Sample in Buffer,Sample in Window,TRIGGER,level[11:0],alarm\nRadix - UNSIGNED,UNSIGNED,UNSIGNED,{radix},HEX\n"
    )
    path = save(head + lines("{n},7,{bit},{x:" + code + "},{bit}"))
    table = read_table(path)
    assert columns(table) == {"level[11:0]": LEVELS}
    assert read_rows(path, table.schema).frame["level[11:0]"].tolist() == LEVELS


@pytest.mark.parametrize(
    ("radix", "words"),
    [
        ("hex", [f"{level:03x}" for level in LEVELS]),
        ("hex", [f"{level:X}" for level in LEVELS]),
        ("hex", [f"{level * 999_983:08X}" for level in LEVELS]),
        ("hex", ["ED", "33", "C7", "05"] * 10),
        ("hex", ["000001A4", "000002B0"] * 20),
        ("hex", ["1e9", "200", "315", "2e1"] * 10),
        ("hex", ["1e9", "2e1"] * 20),
        ("bin", [f"{level % 256:08b}" for level in LEVELS]),
        ("bin", [f"{level:b}" for level in LEVELS]),
        ("bin", ["0001", "0010"] * 20),
    ],
)
@pytest.mark.parametrize("header", ["word,y\n", ""])
def test_bare_words_need_a_radix(save, radix, words, header):
    path, name = save(header + lines("{x},{y}", words)), "word" if header else "col1"
    with pytest.raises(UserError, match=f"--radix {name}={radix}"):
        read_table(path, Reading(layout=Layout(header=bool(header))))
    table = read_table(path, Reading(layout=Layout(radix={"1": radix}, header=bool(header))))
    assert columns(table) == {name: [int(word, 16 if radix == "hex" else 2) for word in words]}
    assert table.radix == {name: radix}
    assert (
        read_table(path, Reading(categorical=[name], layout=Layout(header=bool(header)))).features[name][0] == words[0]
    )


def test_hex_without_a_header_loses_no_row(save):
    words = ["ED", "33", "AB", "17", "25", "80"] * 6
    path, radix = save(lines("{x},{x},{y}", words)), {"1": "hex", "2": "hex"}
    with pytest.raises(UserError, match="--no-header"):
        read_table(path, Reading(layout=Layout(radix=radix)))
    assert len(read_table(path, Reading(layout=Layout(radix=radix, header=False)))) == 36


@pytest.mark.parametrize(
    "codes",
    [
        ["A11", "A12", "A14"],
        ["A40", "A410", "B2"],
        ["12C", "14A"],
        ["DE", "BE", "CA"],
        ["2", "3", "A"],
        ["1", "2a"],
        ["1d", "12h"],
    ],
)
def test_codes_stay_categories(save, codes):
    assert read_table(save("k,y\n" + lines("{x},{y}", codes * 12))).features["k"].dtype == "category"


@pytest.mark.parametrize("numbers", [[0, 1, 10, 100, 1000], [10, 11], [1000, 1001], ["1e9", 5, 20], ["007", "012"]])
def test_decimals_stay_decimals(save, numbers):
    table = read_table(save("k,y\n" + lines("{x},{y}", numbers * 8)))
    assert set(table.features["k"]) == set(map(float, numbers))


def test_whose_radix_counts(save):
    schema = read_table(save("x,y\n" + lines("{x:x},{y}")), Reading(layout=Layout(radix={"x": "hex"}))).schema
    assert read_rows(save("x\n10\n1e9\n"), schema).frame["x"].tolist() == [16, 489]
    assert read_rows(save("x,y\nBINARY,ASCII\n10,a\n"), schema).frame["x"].tolist() == [2]
    assert read_rows(save("10\n"), schema, Layout(radix={"x": "dec"})).frame["x"].tolist() == [10]


@pytest.mark.parametrize(("word", "complaint"), [("XXX", r"is hex, but row 41 .* 'XXX'"), ("F" * 16, "lose digits")])
def test_a_word_that_is_no_number_in_its_radix(save, word, complaint):
    with pytest.raises(UserError, match=complaint):
        read_table(save("x,y\n" + lines("{x:x},{y}") + f"{word},calm\n"), Reading(layout=Layout(radix={"x": "hex"})))


PREAMBLE = "Model,XY100\n\nWaveform Type,ANALOG,\nSample Interval,1e-06,\nVertical Units,V,\n,,\nLabel,,\n"


@pytest.mark.parametrize(
    ("head", "pattern", "passed"),
    [
        (PREAMBLE + "TIME,CH1,GATE\n", "{t:e},{x},{bit}", [1, 3, 4, 5, 7]),
        (PREAMBLE + "TIME,CH1,GATE\n(s),(V),(V)\n", "{t:e},{x},{bit}", [1, 3, 4, 5, 7, 9]),
        ("Model,XY100\nRecord Length,40\nVertical Units,V\nCH1,GATE\n", "{x},{bit}", [1, 2, 3]),
        ("Model,XY100\nVertical Units,V\nCH1,GATE\n", "{x},{bit}", [1, 2]),
        (PREAMBLE.replace("\n", ",\n") + "TIME,CH1,GATE,\n", "{t:e},{x},{bit},", [1, 3, 4, 5, 7]),
        ("Source,left,right\nProbe,10,10\nTIME,CH1,GATE\n", "{t:e},{x},{bit}", [1, 2]),
        ("X,CH1,GATE,Start,Increment,\nSequence,Volt,Volt,-2e-05,1e-06\n", "{n},{x},{bit},", [2]),
        ("Time,CH1,GATE\nsecond,Volt,Volt\n", "{t:e},{x},{bit}", [2]),
        ("Time;CH1;GATE\n[ms];[mV];[-]\n\n", "{n},5;{x};{bit}", [2]),
        ("CH1,GATE\nmV,\n", "{x},{bit}", [2]),
        ("CH1,GATE\nmV,V\nDEC,BIN\n", "{x},{bit}", [2, 3]),
        ("# Rate: 100 Hz\n# Gain: 2\nCH1\tGATE\n", "{x}\t{bit}", [1, 2]),
    ],
)
def test_preambles_and_second_headers_are_passed_over(save, head, pattern, passed):
    path = save(head + lines(pattern))
    table = read_table(path)
    assert (columns(table), table.label, table.rows_read) == ({"CH1": LEVELS}, "GATE", 40)
    assert [line["line"] for line in survey(path, Reading())["passed_over"]] == passed
    assert read_rows(save(head + lines(pattern, [5])), table.schema).frame["CH1"].tolist() == [5]


@pytest.mark.parametrize("first", ["oops,7,calm", "ERR,ERR,calm", "V,7,calm", "T,T,calm", "-,-,new"])
def test_a_bad_first_row_is_no_second_header(save, first):
    with pytest.raises(UserError, match=r"row 1 \(line 2\)"):
        read_table(save(f"a,b,y\n{first}\n" + lines("{x},{x},{y}")))


@pytest.mark.parametrize(
    "cell", ["{x}V", "{x} %RH", "{x} *C", "{x} mV", "{x}°C", "{x} m/s2", "level:{x}", "T={x} K", "{x}A"]
)
def test_a_number_with_its_unit_or_name(save, cell):
    table = read_table(save("x,y\n" + lines(cell + ",{y}")))
    assert columns(table) == {"x": LEVELS}
    assert read_rows(save(f"x\n{cell.format(x=-3.5)}\n7\n"), table.schema).frame["x"].tolist() == [-3.5, 7]
    with pytest.raises(UserError, match="row 1 .* '3 kV'"):
        read_rows(save("x,y\n3 kV,calm\n"), table.schema)


def test_a_unit_after_a_decimal_comma(save):
    assert columns(read_table(save("x;y\n" + "3,1V;a\n0,25V;b\n" * 3))) == {"x": [3.1, 0.25] * 3}


@pytest.mark.parametrize(
    "stamp", ["", "10:15:00.534 -> ", "[10:15:00] ", "[2024-01-31 10:15:00.5] ", "10:15:00.534 > "]
)
@pytest.mark.parametrize(
    ("head", "pattern", "name"),
    [
        ("", "{x},{y}", "col1"),
        ("light,state\n", "{x},{y}", "light"),
        ("", "light:{x},state:{y}", "light"),
        ("Starting\n", "light: {x}, state: {y}", "light"),
        ("Log,,\n", "light:{x},state:{y},", "light"),
        ("", "light={x} state={y}", "light"),
        ("", "light:{x}\t{y}", "light"),
    ],
)
def test_a_serial_monitor(save, stamp, head, pattern, name):
    table = read_table(save((head and stamp + head) + lines(stamp + pattern)))
    assert (columns(table), labels(table)) == ({name: LEVELS}, STATES)
    new = save((head and stamp + head) + lines(stamp + pattern, [11, 200]))
    assert read_rows(new, table.schema).frame[name].tolist() == [11, 200]


@pytest.mark.parametrize("last", ["17", "17\n", "17,4", "17,4,ca", "\0" * 300])
def test_a_cut_last_line_is_dropped_and_counted(save, last, caplog):
    path = save("a,b,y\n" + lines("{x},{x},{y}") + last)
    table = read_table(path)
    assert labels(table) == STATES and "Dropped 1 damaged line" in caplog.text
    assert len(read_rows(path, table.schema)) == 40 and survey(path, Reading())["dropped_lines"] == 1


def test_a_last_line_without_its_end_is_whole(save):
    assert labels(read_table(save("a,y\n" + lines("{x},{y}").strip()))) == STATES


@pytest.mark.parametrize(
    "bad", [b"Starting card...", b"1,2,3,calm", b"17Boot,4,calm", b'1,"2,calm', b"\x81\xfe\x01,\x90"]
)
def test_other_damage_needs_the_option(save, bad):
    half = lines("{x},{x},{y}").encode()
    path = save(b"a,b,y\n" + half + bad + b"\n" + half)
    with pytest.raises(UserError, match="--skip-bad-lines"):
        read_table(path)
    assert columns(read_table(path, Reading(layout=SKIPPING)))["a"] == LEVELS * 2
    assert survey(path, Reading(layout=SKIPPING))["dropped_lines"] == 1


def test_a_damaged_log_in_json_lines(save):
    good = lines('{{"in": {{"x": {x}}}, "y": "{y}"}}')
    assert columns(read_table(save(good + '{"in": {"x'))) == {"in.x": LEVELS}
    with pytest.raises(UserError, match="line 41 is damaged.*--skip-bad-lines"):
        read_table(save(good + "Booting\n" + good))
    assert len(read_table(save(good + "Booting\n" + good), Reading(layout=SKIPPING))) == 80


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("x-axis,1,2\nsecond,Volt,Volt\n", ["1"]),
        ("Record Length,Analog:40,\nSource,CH1,CH2\nSecond,Value,Value\n", ["CH1"]),
        ("Zeit,A,B\n(ms),(V),(V)\n\n", ["A"]),
        ("t,flow,on\ns,l/min,\n,Avg,Smp\n", ["flow"]),
        ("; Channels (3/8): t, D1, D2\n; Samplerate: 1 MHz\nt,D1,D2\n", ["D1"]),
        ("Channel,CH1,,Channel,CH2\n\nTIME,CH1,CH2\n", ["CH1"]),
        ("Device,XY1\nRate,100\nt,V,A\n", ["V"]),
        ("".join(f"Setting {n},{n}\n" for n in range(70)) + "t,a,y\n", ["a"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_names_are_found_and_time_is_known_by_its_name_or_its_unit(save, head, names):
    path = save(head + lines("{t:e},{x},{bit}", LEVELS * 2))
    table = read_table(path)
    assert columns(table) == dict.fromkeys(names, LEVELS * 2)
    assert len(read_rows(path, table.schema)) == 80


@pytest.mark.parametrize("head", ["logic,logic\n", "; Channels (2/8): D0, D1\n"])
def test_a_capture_without_names(save, head):
    assert columns(read_table(save(head + lines("{x},{bit}")))) == {"col1": LEVELS}


def test_two_lines_that_may_be_the_header_need_the_option(save):
    path = save("raw,state\nuint16,string\n" + lines("{x},{y}"))
    with pytest.raises(UserError, match="line 1 or line 2 .* --skip-lines"):
        read_table(path)
    for skipped, name in enumerate(["raw", "uint16"]):
        assert columns(read_table(path, Reading(layout=Layout(skip_lines=skipped)))) == {name: LEVELS}


def test_a_first_row_that_was_cut_is_no_header(save):
    path = save("3,calm\n" + lines("{x},{x},{y}"))
    with pytest.raises(UserError, match="line 1 holds numbers.* --skip-bad-lines"):
        read_table(path)
    assert labels(read_table(path, Reading(layout=SKIPPING))) == STATES


def test_a_name_may_be_a_byte_too(save):
    path = save("D1,D2,y\n" + lines("{x},{x},{y},", ["D1", "3F", "EB", "C7"] * 10))
    table = read_table(path, Reading(layout=Layout(radix={"D1": "hex", "D2": "hex"})))
    assert columns(table)["D1"] == [0xD1, 0x3F, 0xEB, 0xC7] * 10


def test_a_row_of_radixes_may_have_others_among_them(save):
    assert columns(read_table(save("x,y\nRadix - HEX,ENUM\n" + lines("{x:x},{y}")))) == {"x": LEVELS}


@pytest.mark.parametrize(
    ("radix", "word"),
    [("hex", "{x:03X}h"), ("hex", "12'h{x:03x}"), ("hex", "00 {x:04X}"), ("bin", "0b{x:012b}"), ("bin", "{x:012b}b")],
)
def test_words_with_the_mark_of_their_radix(save, radix, word):
    path = save("x,y\n" + lines(word + ",{y}") + "XXX,calm\n")
    with pytest.raises(UserError, match=f"--radix x={radix}"):
        read_table(path)
    table = read_table(path, Reading(layout=Layout(radix={"x": radix}, missing=["XXX"])))
    assert columns(table)["x"][:40] == LEVELS


@pytest.mark.parametrize(
    "stamp",
    ["10:15:00.534 ", "2024-01-31 10:15:00\t", "[Wed Jan 31 10:15:00.1 2024] ", "[  12.500100] ", "I (1020) adc: "],
)
def test_no_reading_is_lost_to_a_time_stamp(save, stamp):
    table = read_table(save(lines(stamp + "{x},{x},{y}")))
    assert columns(table) == {"col1": LEVELS, "col2": LEVELS}


@pytest.mark.parametrize("time", ["10:15:00 PM", "2024-01-31 10:15:00 UTC", "2024-01-31 10:15:00 -0500"])
def test_a_column_of_times_is_no_time_stamp(save, time):
    table = read_table(save("when,x,y\n" + lines(time + ",{x},{y}")))
    assert (columns(table), list(table.left_out)) == ({"x": LEVELS}, ["when"])


def test_names_and_values_between_spaces(save):
    assert columns(read_table(save(lines("X: {x} Y: {x} state: {y}")))) == {"X": LEVELS, "Y": LEVELS}


def test_a_last_line_cut_after_a_sign(save):
    assert labels(read_table(save("label,x\n" + lines("{y},-{x}") + "calm,-"))) == STATES
