"""The options that `build` shares with `emit`, `verify` and `synth`."""

from pathlib import Path

import click

from dnm2hw.cli.option_groups import option_group
from dnm2hw.fabrics import FABRICS

folder_argument = click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="build")
place_option = click.option("--place/--no-place", default=True, help="Place and route, if nextpnr is installed.")
target_option = click.option(
    "--target",
    type=click.Choice(list(FABRICS)),
    help="The FPGA family, whose LUTs are counted.  [default: the board's, else the model's, else ice40]",
)


emit_options = option_group(
    click.option("--device", metavar="NAME", help="To place on, such as up5k or 85k.  [default: hx8k, 25k]"),
    click.option("--board", metavar="NAME", help="Add a UART top level for a board, or for your own TOML file."),
    click.option(
        "--interface",
        type=click.Choice(["comb", "axis", "axi-lite", "wishbone"]),
        help="Combinational, AXI4-Stream, or registers on a CPU's bus.  "
        "[default: comb; axis for signals, --board, --pipeline or --clock-mhz]",
    ),
    click.option("--pipeline", type=int, metavar="N", help="The stages of a clocked core; each takes a clock."),
    click.option("--clock-mhz", type=float, metavar="F", help="Find the fewest stages that meet this clock."),
    click.option("--name", default="model", help="Of the module and its file."),
    click.option(
        "--language", type=click.Choice(["verilog", "vhdl"]), default="verilog", help="With vhdl, both are written."
    ),
    click.option("--scores", is_flag=True, help="Also put out a vote model's scores."),
    click.option("--threshold-port", is_flag=True, help="Make the threshold of an alarm or a detector an input."),
    click.option(
        "--saturate",
        metavar="BITS|wide|none",
        help="The width of number ports; s16 makes them all signed, and none gives the narrowest.  "
        "[default: wide; none for the comb module of a model with --max-luts]",
    ),
    click.option("-o", "--output", "folder", metavar="DIR", type=click.Path(path_type=Path), default="build"),
)


verify_options = option_group(
    click.option("--proof-seconds", type=float, default=60, metavar="S", help="Time for the proof; 0 skips it."),
    click.option("--require-proof", is_flag=True, help="Fail unless the proof is finished."),
    click.option("--gate-level", is_flag=True, help="Also simulate the synthesised iCE40 netlist."),
    click.option(
        "--engine", type=click.Choice(["icarus", "yosys"]), help="The simulator.  [default: icarus if installed]"
    ),
)
