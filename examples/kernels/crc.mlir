// A CRC by table, one byte at a time.
func.func @kernel(%data: memref<500xi8>, %table: memref<256xi32>, %out: memref<1xi32>) {
  %cm1_i32 = arith.constant -1 : i32
  %c0 = arith.constant 0 : index
  %c500 = arith.constant 500 : index
  %c1 = arith.constant 1 : index
  %c255_i32 = arith.constant 255 : i32
  %c8_i32 = arith.constant 8 : i32
  %5:1 = scf.for %i = %c0 to %c500 step %c1 iter_args(%i_acc0 = %cm1_i32) -> (i32) {
    %6 = memref.load %data[%i] : memref<500xi8>
    %7 = arith.extui %6 : i8 to i32
    %8 = arith.xori %i_acc0, %7 : i32
    %10 = arith.andi %8, %c255_i32 : i32
    %11 = arith.index_castui %10 : i32 to index
    %12 = memref.load %table[%11] : memref<256xi32>
    %14 = arith.shrui %i_acc0, %c8_i32 : i32
    %15 = arith.xori %12, %14 : i32
    scf.yield %15 : i32
  }
  %16 = arith.xori %5#0, %cm1_i32 : i32
  memref.store %16, %out[%c0] : memref<1xi32>
  return
}
