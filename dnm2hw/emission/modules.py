"""The Amaranth components of a design. Every hardware language is written from these."""

from amaranth.lib import wiring

from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.gateware.uart.top import BoardTop


def modules_of(design: Design) -> dict[str, wiring.Component]:
    """By name: the classifier, and then any registers around it or a board's top level."""
    options, manifest = design.options, manifest_of(design)
    modules = design.interface.modules(
        manifest.top,
        design.model,
        stages=design.stages,
        scores=options.scores,
        saturate=design.saturate,
        threshold_port=options.threshold_port,
    )
    if options.board and manifest.board_top:
        modules[manifest.board_top] = BoardTop(
            manifest.top,
            design.netlist,
            interface=design.interface,
            divisor=options.board.divisor,
            identity=design.identity,
            ties=options.board.ties,
        )
    return modules
