from dnm2hw.emission.backends.verilog import verilog_of as verilog_of
