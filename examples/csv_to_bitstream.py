"""From a CSV file to a bitstream for the iCEBreaker. Needs the ice40 extra.

On the command line this is: dnm2hw build examples/tictactoe.csv --board icebreaker
"""

from pathlib import Path

import pandas as pd

import dnm2hw

boards = pd.read_csv(Path(__file__).with_name("tictactoe.csv"))
winners = boards.pop("x wins")
classifier = dnm2hw.DendriticClassifier(effort=0.2, random_state=0).fit(boards, winners)

dnm2hw.emit(classifier, "build", board="icebreaker")
verification = dnm2hw.verify("build", boards, require_proof=True)
synthesis = dnm2hw.synth("build")

print(f"{verification.vectors} vectors, {verification.mismatches} mismatches, {verification.proof}")
print(f"{synthesis.luts} LUTs with the UART, {synthesis.fmax_mhz} MHz, in {synthesis.bitstream}")
