// An unranked memref is passed, returned, measured, reshaped and given a rank again.
func.func private @fold(%flat: memref<*xi32>, %shape: memref<?xi32>) -> memref<*xi32> attributes {no_inline} {
  %folded = memref.reshape %flat(%shape) : (memref<*xi32>, memref<?xi32>) -> memref<*xi32>
  return %folded : memref<*xi32>
}
func.func @kernel(%x: memref<12xi32>, %out: memref<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %sizes = arith.constant dense<[2, 3, 2]> : vector<3xi32>
  %shape = memref.alloca(%c3) : memref<?xi32>
  vector.store %sizes, %shape[%c0] : memref<?xi32>, vector<3xi32>
  %flat = memref.cast %x : memref<12xi32> to memref<*xi32>
  %folded = call @fold(%flat, %shape) : (memref<*xi32>, memref<?xi32>) -> memref<*xi32>
  %rank = memref.rank %folded : memref<*xi32>
  %middle = memref.dim %folded, %c1 : memref<*xi32>
  %cube = memref.cast %folded : memref<*xi32> to memref<?x?x?xi32>
  %cell = memref.load %cube[%c1, %c1, %c0] : memref<?x?x?xi32>
  %rank32 = arith.index_cast %rank : index to i32
  %middle32 = arith.index_cast %middle : index to i32
  %all = vector.from_elements %rank32, %middle32, %cell : vector<3xi32>
  vector.store %all, %out[%c0] : memref<3xi32>, vector<3xi32>
  return
}
