"""The text around the generated Verilog."""
