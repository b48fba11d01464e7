"""The serial link of a board: the line, the protocol and the bridge to the core."""
