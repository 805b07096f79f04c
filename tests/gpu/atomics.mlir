// Every kind of update from two workgroups at once, and the values that updates give back.
// TARGET: gpus
// CALL: --entry kinds --arg '[7, -3, 13, 5, 21, 15]' --arg '[100, -1, 0, 0, 0, 0, -1, 0, 1, 1]' --arg 1
// CALL: --entry tickets --arg 0 --arg '[1, 2, 3, 4, 5, 6]' --arg 0
gpu.module @kernels {
  gpu.func @kinds(%in: memref<6xi32>, %ints: memref<10xi32>, %floats: memref<6xf32>)
      kernel attributes {known_block_size = array<i32: 3, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c9 = arith.constant 9 : index
    %id = gpu.global_id x
    %x = memref.load %in[%id] : memref<6xi32>
    %f = arith.sitofp %x : i32 to f32
    memref.atomic_rmw addi %x, %ints[%c0] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw andi %x, %ints[%c1] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw ori %x, %ints[%c2] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw xori %x, %ints[%c3] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw mins %x, %ints[%c4] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw maxs %x, %ints[%c5] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw minu %x, %ints[%c6] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw maxu %x, %ints[%c7] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw muli %x, %ints[%c8] : (i32, memref<10xi32>) -> i32
    memref.atomic_rmw addf %f, %floats[%c0] : (f32, memref<6xf32>) -> f32
    memref.atomic_rmw mulf %f, %floats[%c1] : (f32, memref<6xf32>) -> f32
    memref.atomic_rmw minnumf %f, %floats[%c2] : (f32, memref<6xf32>) -> f32
    memref.atomic_rmw maxnumf %f, %floats[%c3] : (f32, memref<6xf32>) -> f32
    memref.atomic_rmw minimumf %f, %floats[%c4] : (f32, memref<6xf32>) -> f32
    memref.atomic_rmw maximumf %f, %floats[%c5] : (f32, memref<6xf32>) -> f32
    memref.generic_atomic_rmw %ints[%c9] : memref<10xi32> {
    ^bb0(%old: i32):
      %twice = arith.addi %old, %old : i32
      memref.atomic_yield %twice : i32
    }
    gpu.return
  }

  gpu.func @tickets(%next: memref<1xi32>, %taken: memref<6xi32>, %replaced: memref<1xi64>)
      kernel attributes {known_block_size = array<i32: 3, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %ticket = memref.atomic_rmw addi %one, %next[%c0] {rappel.ordering = "relaxed"} : (i32, memref<1xi32>) -> i32
    %place = arith.index_cast %ticket : i32 to index
    %old = memref.atomic_rmw assign %ticket, %taken[%place] {rappel.ordering = "seq_cst"} : (i32, memref<6xi32>) -> i32
    %wide = arith.extsi %old : i32 to i64
    %far = arith.constant 30 : i64
    %moved = arith.shli %wide, %far : i64
    memref.atomic_rmw addi %moved, %replaced[%c0] : (i64, memref<1xi64>) -> i64
    gpu.return
  }
}
