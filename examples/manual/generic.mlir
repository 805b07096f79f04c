// Described ops among upstream ones. It needs `--dialect examples/fixed/fixed.tdl`.
func.func @both(%a: !fixed.q<15>, %b: !fixed.q<15>, %v: vector<4xi32>) -> (!fixed.q<15>, vector<4xi32>) {
  %p = "fixed.mul"(%a, %b) : (!fixed.q<15>, !fixed.q<15>) -> !fixed.q<15>
  %r = "core.shuffle"(%v, %v) {picks = [3, 2, 1, 0]} : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  return %p, %r : !fixed.q<15>, vector<4xi32>
}
