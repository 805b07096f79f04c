// Updates of neighbouring bytes and halves, which most targets do on the word around them.
// TARGET: gpus
// CALL: --arg '[1, 2, 3, 4, 5, 6, 7, 8]' --arg '[0, 5, -20, 32767]'
gpu.module @kernels {
  gpu.func @kernel(%bytes: memref<8xi8>, %halves: memref<4xi16>)
      kernel attributes {known_block_size = array<i32: 21, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %id = gpu.thread_id x
    %byte = arith.remui %id, %c7 : index
    %hundred = arith.constant 100 : i8
    memref.atomic_rmw addi %hundred, %bytes[%byte] : (i8, memref<8xi8>) -> i8
    %half = arith.andi %id, %c3 : index
    %number = arith.index_cast %id : index to i16
    %ten = arith.constant 10 : i16
    %offer = arith.subi %number, %ten : i16
    memref.atomic_rmw mins %offer, %halves[%half] : (i16, memref<4xi16>) -> i16
    gpu.return
  }
}
