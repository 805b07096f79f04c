// Needs a saturating add, an accumulated distance, a 16-byte multiply, and a pointer that advances.
func.func @kernel(%a: memref<1024xi8>, %b: memref<1024xi8>, %distance: memref<8xi16>, %folded: memref<16xi8>) {
  %start = arith.constant 0 : index
  %step = arith.constant 16 : index
  // With a count that is not known, one loop keeps single rounds.
  %least = arith.constant 1008 : index
  %byte = memref.load %a[%start] : memref<1024xi8>
  %bits = arith.index_castui %byte : i8 to index
  %extra = arith.andi %bits, %step : index
  %end = arith.addi %least, %extra : index
  %most = arith.constant dense<255> : vector<16xi16>
  %no_distance = arith.constant dense<0> : vector<8xi16>
  %nothing = arith.constant dense<0> : vector<16xi8>
  %totals:2 = scf.for %i = %start to %end step %step iter_args(%total = %no_distance, %mix = %nothing) -> (vector<8xi16>, vector<16xi8>) {
    %x = vector.load %a[%i] : memref<1024xi8>, vector<16xi8>
    %y = vector.load %b[%i] : memref<1024xi8>, vector<16xi8>

    %wide_x = arith.extui %x : vector<16xi8> to vector<16xi16>
    %wide_y = arith.extui %y : vector<16xi8> to vector<16xi16>
    %sum = arith.addi %wide_x, %wide_y : vector<16xi16>
    %clamped = arith.minui %sum, %most : vector<16xi16>
    %saturated = arith.trunci %clamped : vector<16xi16> to vector<16xi8>
    %product = arith.muli %saturated, %x : vector<16xi8>
    %next_mix = arith.xori %mix, %product : vector<16xi8>

    %low_x = vector.extract_strided_slice %x {offsets = [0], sizes = [8], strides = [1]} : vector<16xi8> to vector<8xi8>
    %low_y = vector.extract_strided_slice %y {offsets = [0], sizes = [8], strides = [1]} : vector<16xi8> to vector<8xi8>
    %signed_x = arith.extsi %low_x : vector<8xi8> to vector<8xi16>
    %signed_y = arith.extsi %low_y : vector<8xi8> to vector<8xi16>
    %difference = arith.subi %signed_x, %signed_y : vector<8xi16>
    %magnitude = math.absi %difference : vector<8xi16>
    %next_total = arith.addi %total, %magnitude : vector<8xi16>
    scf.yield %next_total, %next_mix : vector<8xi16>, vector<16xi8>
  }
  vector.store %totals#0, %distance[%start] : memref<8xi16>, vector<8xi16>
  vector.store %totals#1, %folded[%start] : memref<16xi8>, vector<16xi8>
  return
}
