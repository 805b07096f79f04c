// Elements that are vectors have upstream's layout: rows are padded to a power of two, and narrow lanes are packed.
func.func @kernel(%bytes: memref<32xi8>, %out: memref<2x3xi16>, %bits: memref<12xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %aligned = memref.alloca() {alignment = 16} : memref<32xi8>
  memref.copy %bytes, %aligned : memref<32xi8> to memref<32xi8>
  %tiles = memref.view %aligned[%c0][] : memref<32xi8> to memref<2xvector<2x3xi16>>
  %tile = memref.load %tiles[%c1] : memref<2xvector<2x3xi16>>
  vector.transfer_write %tile, %out[%c0, %c0] {in_bounds = [true, true]} : vector<2x3xi16>, memref<2x3xi16>
  %masks = memref.view %aligned[%c0][] : memref<32xi8> to memref<16xvector<12xi1>>
  %mask = memref.load %masks[%c1] : memref<16xvector<12xi1>>
  %lanes = arith.extui %mask : vector<12xi1> to vector<12xi8>
  vector.store %lanes, %bits[%c0] : memref<12xi8>, vector<12xi8>
  %nibbles = memref.view %aligned[%c0][] : memref<32xi8> to memref<16xvector<4xi4>>
  %four = arith.constant dense<[1, 2, 3, -1]> : vector<4xi4>
  memref.store %four, %nibbles[%c1] : memref<16xvector<4xi4>>
  %square = memref.view %aligned[%c0][] : memref<32xi8> to memref<2x2xi8>
  %whole = vector.type_cast %square : memref<2x2xi8> to memref<vector<2x2xi8>>
  %read = memref.load %whole[] : memref<vector<2x2xi8>>
  vector.transfer_write %read, %square[%c0, %c0] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xi8>, memref<2x2xi8>
  memref.copy %aligned, %bytes : memref<32xi8> to memref<32xi8>
  return
}
