"""Minimisers that know nothing of neurons: RDE, FG-ADE and the papers' baselines."""

# Each name's minimiser, which is imported on first use so that the command line starts without numba.
OPTIMIZERS = {
    "rde": "rde:RDE.minimise",
    "fg-ade": "fg_ade:FGADE.minimise",
    "de": "evolution:DE.minimise",
    "bbo": "swarms:bbo",
    "cjade": "chaotic:CJADE.minimise",
    "scjade": "chaotic:SCJADE.minimise",
    "dpde": "adaptive:DPDE.minimise",
    "sass": "adaptive:SASS.minimise",
    "sede": "sede:SEDE.minimise",
    "shade": "adaptive:SHADE.minimise",
    "sms": "swarms:sms",
    "pso-ga": "swarms:pso_ga",
    "cfoa": "swarms:cfoa",
    "awoa": "swarms:awoa",
    "bp": "descent:descend",
    "sgd": "descent:descend_in_batches",
}
MECHANISMS = ("guidance", "adaptation", "strategies")  # of FG-ADE; each can be switched off
