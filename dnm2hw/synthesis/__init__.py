"""How large and how fast a design is, by Yosys and nextpnr, and its bitstream."""
