"""From labelled rows to a circuit. Start at `pipeline`, which lists the stages."""
