// Upstream's `arm_neon` ops, against the `arith` and `vector` ops that say the same. Each result is their difference.
// RUN: rappel run %s --target neon | FileCheck %s
// RUN: rappel run %s --target neon --features -dotprod | FileCheck %s
// CHECK: result0: 8xi16 = [0, 0, 0, 0, 0, 0, 0, 0]
// CHECK: result1: 4xi32 = [0, 0, 0, 0]
// CHECK: result2: 4xi32 = [0, 0, 0, 0]
func.func @kernel(%a: vector<16xi8>, %b: vector<16xi8>, %sum: vector<4xi32>, %c: vector<8xi8>, %d: vector<8xi8>)
    -> (vector<8xi16>, vector<4xi32>, vector<4xi32>) {
  %long = arm_neon.intr.smull %c, %d : vector<8xi8> to vector<8xi16>
  %wide_c = arith.extsi %c : vector<8xi8> to vector<8xi16>
  %wide_d = arith.extsi %d : vector<8xi8> to vector<8xi16>
  %product = arith.muli %wide_c, %wide_d : vector<8xi16>
  %0 = arith.subi %long, %product : vector<8xi16>

  %x = arith.extsi %a : vector<16xi8> to vector<16xi32>
  %y = arith.extsi %b : vector<16xi8> to vector<16xi32>
  %dot = arm_neon.intr.sdot %sum, %a, %b : vector<16xi8>, vector<16xi8> to vector<4xi32>
  %terms = arith.muli %x, %y : vector<16xi32>
  %fours = vector.shape_cast %terms : vector<16xi32> to vector<4x4xi32>
  %sums = vector.multi_reduction <add>, %fours, %sum [1] : vector<4x4xi32> to vector<4xi32>
  %1 = arith.subi %dot, %sums : vector<4xi32>

  %matrix = arm_neon.intr.smmla %sum, %a, %b : vector<16xi8> to vector<4xi32>
  %rows = vector.shape_cast %x : vector<16xi32> to vector<2x8xi32>
  %columns = vector.shape_cast %y : vector<16xi32> to vector<2x8xi32>
  %start = vector.shape_cast %sum : vector<4xi32> to vector<2x2xi32>
  %square = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %rows, %columns, %start : vector<2x8xi32>, vector<2x8xi32> into vector<2x2xi32>
  %flat = vector.shape_cast %square : vector<2x2xi32> to vector<4xi32>
  %2 = arith.subi %matrix, %flat : vector<4xi32>
  return %0, %1, %2 : vector<8xi16>, vector<4xi32>, vector<4xi32>
}
