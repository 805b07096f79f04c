func.func @polynomial(%x: i64, %y: i64) -> i64 {
  %seven = arith.constant 7 : i64
  %product = arith.muli %x, %y : i64
  %sum = arith.addi %product, %seven : i64
  return %sum : i64
}
