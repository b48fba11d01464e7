"""Each kind of head as C: the statements that follow the body's, and return the answer's code."""

from functools import singledispatch

from dnm2hw.emission.backends.c.readers import CodeReader
from dnm2hw.emission.backends.c.syntax import bare, comment
from dnm2hw.model import AlarmHead, Body, ClassHead, Head, ValueHead
from dnm2hw.model.wording import fence_name, synapse_text


@singledispatch
def answer_of(head: Head, body: Body, reader: CodeReader) -> list[str]:
    """They have `scores[]` if the body has a tally, and else `label`."""
    raise NotImplementedError(f"{type(head).__name__} has no C")


@answer_of.register
def _class(head: ClassHead, body: Body, reader: CodeReader) -> list[str]:
    winner = [f"int label = {reader.name}_winner(scores);"] if body.tally else []
    return [*winner, *_fenced(head, reader)]


@answer_of.register
def _value(head: ValueHead, body: Body, reader: CodeReader) -> list[str]:
    return ["return scores[0];"]


def alarm_of(head: AlarmHead, reader: CodeReader) -> list[str]:
    """`answer_of` for an alarm that is given a `threshold`."""
    positive, other = head.task.positive, 1 - head.task.positive
    margin = f"scores[{positive}] - scores[{other}]"
    return [f"int label = {margin} >= threshold ? {positive} : {other};", *_fenced(head, reader)]


def _fenced(head: Head, reader: CodeReader) -> list[str]:
    fences = [
        f"label |= {bare(reader.test(fence))};  {comment(f'{fence_name(index)}: {synapse_text(fence)}')}"
        for index, fence in enumerate(head.fences)
    ]
    return [*fences, "return label;"]
