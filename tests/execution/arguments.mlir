// Every kind of argument and result gets to the function and back. The entry may be called `main`.

// CALL: --entry main --arg 1 --arg -4096 --arg 0x0123456789abcdef0011223344556677 --arg 0.1 --arg '[1, 0, 1]' --arg '[1.5, -0.0, inf]'
func.func @main(%a: i1, %b: i13, %c: i128, %d: f16, %e: vector<3xi1>, %f: vector<3xf64>)
    -> (vector<3xf64>, vector<3xi1>, f16, i128, i13, i1) {
  return %f, %e, %d, %c, %b, %a : vector<3xf64>, vector<3xi1>, f16, i128, i13, i1
}

// CALL: --entry transposed --arg '[[1, 2, 3], [4, 5, 6]]'
func.func @transposed(%a: memref<?x?xi16>) -> memref<?x?xi16, strided<[1, ?]>> {
  %view = memref.transpose %a (i, j) -> (j, i) : memref<?x?xi16> to memref<?x?xi16, strided<[1, ?]>>
  return %view : memref<?x?xi16, strided<[1, ?]>>
}

// CALL: --entry strided --arg '[[1, 2], [3, 4]]' --arg 0:0
func.func @strided(%a: memref<2x2xi24, strided<[10, 3], offset: 5>>, %empty: memref<?xf32>) -> memref<1xi24> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %last = memref.load %a[%one, %one] : memref<2x2xi24, strided<[10, 3], offset: 5>>
  %fresh = memref.alloc() : memref<1xi24>
  memref.store %last, %fresh[%zero] : memref<1xi24>
  return %fresh : memref<1xi24>
}
