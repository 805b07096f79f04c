func.func @average(%a: vector<4xi8>, %b: vector<4xi8>) -> vector<4xi8> {
  %one = arith.constant dense<1> : vector<4xi16>
  %wide_a = arith.extui %a : vector<4xi8> to vector<4xi16>
  %wide_b = arith.extui %b : vector<4xi8> to vector<4xi16>
  %sum = arith.addi %wide_a, %wide_b : vector<4xi16>
  %half = arith.shrui %sum, %one : vector<4xi16>
  %average = arith.trunci %half : vector<4xi16> to vector<4xi8>
  return %average : vector<4xi8>
}
