// The corners of the primitives, on which the interpreter and the machine must agree.

// CALL: --entry products --arg -1 --arg -1
// CALL: --entry products --arg 0x80000000000000000000000000000000 --arg 3
func.func @products(%a: i128, %b: i128) -> (i128, i128, i128, i128) {
  %low, %unsigned = arith.mului_extended %a, %b : i128
  %same, %signed = arith.mulsi_extended %a, %b : i128
  %quotient = arith.divsi %a, %b : i128
  return %low, %unsigned, %signed, %quotient : i128, i128, i128, i128
}

// CALL: --entry counts --arg '[0, 1, 0x1000, 0x0ff0]'
func.func @counts(%a: vector<4xi13>) -> (vector<4xi13>, vector<4xi13>, vector<4xi13>) {
  %leading = math.ctlz %a : vector<4xi13>
  %trailing = math.cttz %a : vector<4xi13>
  %ones = math.ctpop %a : vector<4xi13>
  return %leading, %trailing, %ones : vector<4xi13>, vector<4xi13>, vector<4xi13>
}

// CALL: --entry extremes --arg '[0.0, -0.0, nan, 1]' --arg '[-0.0, 0.0, 2, nan]'
func.func @extremes(%a: vector<4xf32>, %b: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %minimum = arith.minimumf %a, %b : vector<4xf32>
  %maximum = arith.maximumf %a, %b : vector<4xf32>
  %minnum = arith.minnumf %a, %b : vector<4xf32>
  %maxnum = arith.maxnumf %a, %b : vector<4xf32>
  return %minimum, %maximum, %minnum, %maxnum : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// CALL: --entry rounding --arg '[2.5, -0.5, 6e-8, 65504]'
func.func @rounding(%a: vector<4xf16>) -> (vector<4xf16>, vector<4xf16>, vector<4xf16>, vector<4xf16>, vector<4xi32>) {
  %away = math.round %a : vector<4xf16>
  %even = math.roundeven %a : vector<4xf16>
  %root = math.sqrt %a : vector<4xf16>
  %fused = math.fma %a, %a, %a : vector<4xf16>
  %whole = arith.fptosi %a : vector<4xf16> to vector<4xi32>
  return %away, %even, %root, %fused, %whole : vector<4xf16>, vector<4xf16>, vector<4xf16>, vector<4xf16>, vector<4xi32>
}

// CALL: --entry library --arg 3 --arg 1e-5
func.func @library(%a: f32, %b: f64) -> (f32, f32) {
  %power = math.exp2 %a : f32
  %cube = math.powf %a, %a : f32
  vector.print %b : f64
  vector.print %cube : f32
  return %power, %cube : f32, f32
}
