// One of the rules in mine.tdl fires here, and the other does not.
func.func @masked_product(%a: i64, %key: i64) -> i64 {
  %six = arith.constant 6 : i64
  %product = arith.muli %a, %six : i64
  %masked = arith.xori %product, %key : i64
  %plain = arith.xori %masked, %key : i64
  return %plain : i64
}
