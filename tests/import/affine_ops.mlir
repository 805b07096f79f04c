// `affine`, with divisions and remainders of negative numbers.
func.func @kernel(%x: memref<12xi16>, %out: memref<3x4xi16>, %indices: memref<6xi64>, %total: memref<i16>) {
  affine.for %i = 0 to 12 {
    %row, %column = affine.delinearize_index %i into (3, 4) : index, index
    %turned = affine.linearize_index [%column, %row] by (4, 3) : index
    %v = memref.load %x[%turned] : memref<12xi16>
    affine.prefetch %x[%i], read, locality<3>, data : memref<12xi16>
    affine.if affine_set<(i) : (i mod 5 - 1 >= 0)>(%i) {
      affine.store %v, %out[%i floordiv 4, %i mod 4] : memref<3x4xi16>
    }
  }
  affine.for %i = -3 to 3 {
    %mixed = affine.apply affine_map<(i) -> (i floordiv 2 * 100 + i ceildiv 2 * 10 + i mod 3)>(%i)
    %capped = affine.min affine_map<(a) -> (a, 111)>(%mixed)
    %floored = affine.max affine_map<(a) -> (a, -150)>(%capped)
    %bits = arith.index_cast %floored : index to i64
    affine.store %bits, %indices[%i + 3] : memref<6xi64>
  }
  %sum = affine.parallel (%i) = (0) to (12) step (2) reduce ("addi") -> i16 {
    %v = affine.load %x[%i] : memref<12xi16>
    affine.yield %v : i16
  }
  affine.store %sum, %total[] : memref<i16>
  return
}
