// A step of a hash function: it has a use for each thing that sha3.tdl changes.
func.func @mix(%a: vector<4xi32>, %b: vector<4xi32>, %c: vector<4xi32>) -> vector<4xi32> {
  %ones = arith.constant dense<-1> : vector<4xi32>
  %ab = arith.xori %a, %b : vector<4xi32>
  %parity = arith.xori %ab, %c : vector<4xi32>
  %not_b = arith.xori %b, %ones : vector<4xi32>
  %cleared = arith.andi %not_b, %c : vector<4xi32>
  %chi = arith.xori %a, %cleared : vector<4xi32>
  %product = arith.muli %parity, %chi : vector<4xi32>
  %sum = arith.addi %product, %a : vector<4xi32>
  return %sum : vector<4xi32>
}
