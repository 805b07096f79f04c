// The rounding modes of `truncf`, where `f16` steps by 2, and integer powers.
// CALL: --entry round --arg '[2049, -2049, 2050.5, -2051.5, 2048, 70000]'
// CALL: --entry power --arg '[3, -2, 1, -1, 5, 0]' --arg '[4, 5, -7, -7, -1, 0]'
!wide = vector<6xf32>
!half = vector<6xf16>
func.func @round(%a: !wide) -> (!half, !half, !half, !half, !half) {
  %0 = arith.truncf %a to_nearest_even : !wide to !half
  %1 = arith.truncf %a downward : !wide to !half
  %2 = arith.truncf %a upward : !wide to !half
  %3 = arith.truncf %a toward_zero : !wide to !half
  %4 = arith.truncf %a to_nearest_away : !wide to !half
  return %0, %1, %2, %3, %4 : !half, !half, !half, !half, !half
}
func.func @power(%base: vector<6xi32>, %exponent: vector<6xi32>) -> vector<6xi32> {
  %r = math.ipowi %base, %exponent : vector<6xi32>
  return %r : vector<6xi32>
}
