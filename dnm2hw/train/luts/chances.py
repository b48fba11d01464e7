"""The odds of every random choice that the LUT search makes between its moves."""

# Where a visit works. The rest of the time, it is on a LUT that is there.
INSERT_ON_WIRE = 0.25  # a new LUT in front of one input of another
INSERT_AFTER = 0.12  # a new LUT between one and all that reads it
OPEN_BALLOT = 0.15  # in a vote, a new ballot, or a new LUT in front of one that is a mere wire
INSERT_AT_LABEL = 0.04  # without a vote, a new LUT in front of a bit of the label

# A vote's weights
REWEIGH = 0.1  # a visit begins with a change to a weight or a bias
STEP_BIAS = 0.15  # that changes the class's bias alone
DOUBLE_WEIGHT = 0.5  # else the weight is halved

# Regrowing a LUT
REFIT_ONLY = 0.08  # it keeps its inputs, and only its table is fitted again
KEEP_INPUTS = 0.5  # one with a pin to spare drops none
KEEP_WIRE = 0.9  # likewise for a new LUT, which has one input
DROP_ONE = 0.6  # else it drops two, three or all
ABSORB = 0.1  # it takes over the inputs of a LUT that it dropped
