"""The odds of every random choice that the search makes between its moves."""

# A visit to a branch
OPEN_BRANCH = 0.3  # it goes to a new branch
REWEIGH = 0.5  # in a vote, it goes on to change a weight or a bias
VOTE_PERTURB = 0.4  # in a vote, it ends with one of the next moves, as it always does under priority

# Those moves. A vote has only the first two, in the same ratio.
SHIFT_THRESHOLD = 0.1
MOVE_DENDRITE = 0.4
MOVE_RULE = 0.46  # the rest of the time, the default class changes

# Within a move
STEP_BIAS = 0.15  # reweighing changes the class's bias, and not the ballot's weight
DOUBLE_WEIGHT = 0.5  # else it is halved
CHEAPER_THRESHOLD = 0.6  # a threshold shifts to the next that saves LUTs, and not just to the next
JOIN_BRANCH = 0.85  # a dendrite moves to a live branch, and not to an empty one
BESIDE_RULE = 0.85  # a rule moves beside another, and not to an end of the order

# Regrowing a dendrite
REPLACE_DENDRITE = 0.7  # else the branch gets one more
COPY_DENDRITE = 0.25  # such an added one starts from another's literals
ANCHOR_ROW = 0.8  # it must cover one chosen row that gains
GROW_NEARBY = 0.3  # its next literal is sought near one that it has
STOP_GROWING = 0.5  # after each literal, once gains outweigh losses
CHALLENGE_LITERAL = 0.5  # a rival is sought for a literal
RIVAL_NEARBY = 0.5  # and near that literal
