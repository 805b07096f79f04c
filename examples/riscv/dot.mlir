// The dot product of two arrays, as a scalar loop.
func.func @kernel(%a: memref<100xi64>, %b: memref<100xi64>, %out: memref<1xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %zero = arith.constant 0 : i64
  %dot = scf.for %i = %c0 to %c100 step %c1 iter_args(%sum = %zero) -> i64 {
    %x = memref.load %a[%i] : memref<100xi64>
    %y = memref.load %b[%i] : memref<100xi64>
    %product = arith.muli %x, %y : i64
    %next = arith.addi %sum, %product : i64
    scf.yield %next : i64
  }
  memref.store %dot, %out[%c0] : memref<1xi64>
  return
}
