"""Having Yosys read the kept LUTs of a design quickly.

It would make a module of each, and work through them one by one, which takes minutes for a large network. But as long
as their module is ours to the letter, it means just what Yosys's own cell `$lut` does.
"""

import re

from dnm2hw.gateware.luts import LutModule

_FLATTEN = "setattr -mod -unset keep_hierarchy; flatten"


def boxed(verilog: bytes) -> tuple[bytes, str]:
    """`verilog` with any such LUTs as black boxes, and the commands that bring all kept logic into the top module."""
    named = re.search(rb"^module (\w+)_lut #", verilog, re.M)
    module = LutModule(named[1].decode()) if named else None
    if not module or (kept := module.verilog.encode()) not in verilog:
        return verilog, _FLATTEN
    box = kept.replace(b"(* keep_hierarchy", b"(* blackbox, keep_hierarchy")
    return verilog.replace(kept, box), f"chtype -map {module.name} $lut; {_FLATTEN}"
