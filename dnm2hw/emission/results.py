"""What `verify` and `synth` found. Each result names the files that it is about by their digest."""

from typing import Literal

from msgspec import Struct

Engine = Literal["icarus", "yosys"]
Proof = Literal["proved", "counterexample", "not proved", "skipped"]


class Mismatch(Struct, frozen=True):
    """An input on which the Verilog and the model differ."""

    source: str  # "data", "random", "directed", "proof" or, for the C header, "awkward"
    row: dict[str, str]  # by column, in the data's units
    ports: dict[str, int]  # the same, as codes
    expected: str
    got: str
    subject: str = "the Verilog"  # what gave `got`


class VhdlVerification(Struct, frozen=True):
    """How far the VHDL passed. All the vectors run on the netlist that GHDL makes of it, and that is what is proved."""

    simulated: int  # of those vectors, the ones that GHDL's simulator also ran through the file itself
    proof: Proof


class BusVerification(Struct, frozen=True):
    """How far the registers around a core were checked."""

    vectors: int  # of the core's vectors, the ones that also went through the bus
    proof: Proof  # that they carry every bit between the bus and the core as the map says


class CVerification(Struct, frozen=True):
    """Whether vectors were run through the C header."""

    digest: str  # of the header, which has no part in the build's: to edit it does not outdate a bitstream
    vectors: int = 0
    not_run: str | None = None  # why not


class Verification(Struct, frozen=True, kw_only=True):
    """Whether the Verilog agrees with its model, on which vectors, and whether that is proved."""

    digest: str
    passed: bool
    engine: Engine
    vectors: int
    sources: dict[str, int]  # how many of them are "data", "random" and "directed"
    mismatches: int
    synapses: int
    synapses_decisive: int  # seen to change the label from one side of their threshold to the other
    proof: Proof
    gate_level: bool  # the synthesised iCE40 netlist was simulated too
    beyond_ports: int = 0  # values in the user's rows that no port can carry, and that were clamped
    checked: tuple[str, ...] = ()  # what passed besides the answers: "handshakes", "reset", "registers", "UART"
    streamed: int | None = None  # of windows, those that the engine ran in a row; all ran on the file's graph of gates
    front_end_proof: Proof | None = None  # of its step from one clock to the next
    body_proof: Proof | None = None  # behind a front end; `proof` is then "proved" only if both are
    entries: int | None = None  # in the tables of a LUT network, which has no synapses
    entries_exercised: int = 0  # addressed while a path from their LUT to the label was sensitive
    bus: BusVerification | None = None  # once the core's vectors have passed; `proof` is then the weaker of the two
    vhdl: VhdlVerification | None = None  # once its vectors have passed; `proof` is then the weaker of the two
    c: CVerification | None = None  # once the hardware has passed
    mismatch: Mismatch | None = None  # left out on disk if it is one of the user's rows
    failure: str | None = None  # why it did not pass, in one line


class Synthesis(Struct, frozen=True, kw_only=True):
    """A design's size and, after place and route, its speed and its bitstream."""

    digest: str
    target: str
    top: str  # with a board, its top level, so that the counts include the UART bridge
    luts: int
    flip_flops: int
    carries: int
    logic_depth: int  # in LUTs
    dendrites: int
    inputs: int
    comparators: int
    form: str = "rules"  # a LUT network has no dendrites and no comparators
    gates: int
    latency: int
    yosys: str | None = None  # its version; results of release 0.1.0 have none
    # After place and route
    nextpnr: str | None = None  # its version
    device: str | None = None
    cells: int | None = None
    device_cells: int | None = None
    device_share: float | None = None
    fmax_mhz: float | None = None  # of a comb module, between registers on both sides
    clock_mhz: float | None = None  # that was demanded
    bitstream: str | None = None  # on disk, its name within the folder
    bitstream_sha256: str | None = None
