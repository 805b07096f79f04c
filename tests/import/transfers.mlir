// Transfers that permute, broadcast, are masked, and run past every edge of their memref.
!tile = vector<2x3xi8>
!x = memref<3x5xi8>
!out = memref<4x4x2x3xi8>
func.func @kernel(%x: memref<3x5xi8>, %out: memref<4x4x2x3xi8>, %y: memref<4x5xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant 99 : i8
  scf.for %i = %c0 to %c4 step %c1 {
    %j = arith.addi %i, %c1 : index
    %row = arith.minui %i, %c2 : index
    %plain = vector.transfer_read %x[%i, %j], %pad : !x, !tile
    vector.transfer_write %plain, %out[%c0, %i, %c0, %c0] {in_bounds = [true, true]} : !tile, !out
    %turned = vector.transfer_read %x[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : !x, !tile
    vector.transfer_write %turned, %out[%c1, %i, %c0, %c0] {in_bounds = [true, true]} : !tile, !out
    %column = vector.transfer_read %x[%row, %j], %pad
      {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : !x, !tile
    vector.transfer_write %column, %out[%c2, %i, %c0, %c0] {in_bounds = [true, true]} : !tile, !out
    %box = vector.create_mask %j, %i : vector<2x3xi1>
    %boxed = vector.transfer_read %x[%c1, %i], %pad, %box : !x, !tile
    vector.transfer_write %boxed, %out[%c3, %i, %c0, %c0] {in_bounds = [true, true]} : !tile, !out
    %larger = arith.cmpi sgt, %plain, %turned : !tile
    vector.transfer_write %boxed, %y[%i, %j], %larger : !tile, memref<4x5xi8>
  }
  %point = vector.transfer_read %x[%c2, %c4], %pad : !x, vector<i8>
  vector.transfer_write %point, %y[%c3, %c0] : vector<i8>, memref<4x5xi8>
  return
}
