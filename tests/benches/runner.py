"""runner.py MODULE TEST TOP VERILOG: one cocotb test, in the current folder."""

import sys
from pathlib import Path

from cocotb_tools.runner import get_results, get_runner

if __name__ == "__main__":
    module, test, top, verilog = sys.argv[1:]
    icarus = get_runner("icarus")
    icarus.build(sources=[verilog], hdl_toplevel=top, build_args=["-g2005"], timescale=("1ns", "1ps"), always=True)
    env = {"BUILD": str(Path.cwd()), "COCOTB_REWRITE_ASSERTION_FILES": ""}
    sys.exit(get_results(icarus.test(module, top, testcase=test, extra_env=env)) != (1, 0))
