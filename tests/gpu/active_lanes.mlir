// Without `uniform`, a reduction takes the lanes that reach it: here the odd values, and each round of a loop.
// TARGET: gpus_with_shuffles
// CALL: --arg '[2, 3, 4, 6, 5, 7, 8, 1]' --arg 0
gpu.module @kernels {
  gpu.func @kernel(%in: memref<8xi32>, %out: memref<5x8xi32>)
      kernel attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %x = memref.load %in[%id] : memref<8xi32>
    %is_odd = arith.trunci %x : i32 to i1
    scf.if %is_odd {
      %sum = gpu.subgroup_reduce add %x : (i32) -> i32
      memref.store %sum, %out[%c0, %id] : memref<5x8xi32>
      %apart = gpu.subgroup_reduce add %x cluster(size = 4, stride = 2) : (i32) -> i32
      memref.store %apart, %out[%c1, %id] : memref<5x8xi32>
      %first = gpu.subgroup_broadcast %x, first_active_lane : i32
      memref.store %first, %out[%c2, %id] : memref<5x8xi32>
    }
    %met = scf.for %round = %zero to %x step %one iter_args(%so_far = %zero) -> i32 : i32 {
      %present = gpu.subgroup_reduce add %one : (i32) -> i32
      %next = arith.addi %so_far, %present : i32
      scf.yield %next : i32
    }
    memref.store %met, %out[%c3, %id] : memref<5x8xi32>
    %again = gpu.subgroup_reduce add %one : (i32) -> i32
    memref.store %again, %out[%c4, %id] : memref<5x8xi32>
    gpu.return
  }
}
