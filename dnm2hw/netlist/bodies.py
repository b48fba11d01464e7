"""The gates of each kind of body. This is the only place in the lowering that tells the kinds apart."""

from functools import singledispatch

from dnm2hw.model import Body, LutNetwork, Priority, Vote
from dnm2hw.netlist.columns import Columns
from dnm2hw.netlist.gates import Gates, Word
from dnm2hw.netlist.luts import network
from dnm2hw.netlist.priority import first_to_fire
from dnm2hw.netlist.rules import branches


@singledispatch
def lower_body(body: Body, gates: Gates, columns: Columns, label_width: int) -> Word:
    """Add `body` to `gates`, reading `columns`. It gives its tally's ballots or, without one, the label's bits."""
    raise NotImplementedError(f"a {body.kind} body has no lowering")


@lower_body.register
def _priority(body: Priority, gates: Gates, columns: Columns, label_width: int) -> Word:
    return first_to_fire(gates, body, branches(gates, body, columns), label_width)


@lower_body.register
def _vote(body: Vote, gates: Gates, columns: Columns, label_width: int) -> Word:
    return branches(gates, body, columns)


@lower_body.register
def _luts(body: LutNetwork, gates: Gates, columns: Columns, label_width: int) -> Word:
    return network.outputs(gates, body, columns)
