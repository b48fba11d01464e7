"""From labelled rows to a circuit: optimise, prune, refine, choose."""
