// One look-up table: bit i of LUT is the output where the inputs A spell i.
// Synthesis keeps each instance whole, since mapping the network afresh would take more LUTs.
(* keep_hierarchy = "yes" *)
module model_lut #(
  parameter WIDTH = 1,
  parameter [(1 << WIDTH) - 1:0] LUT = 0
) (
  input  wire [WIDTH - 1:0] A,
  output wire Y
);
  assign Y = LUT[A];
endmodule
