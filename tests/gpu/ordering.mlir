// The last workgroup to finish adds up what the others left, once by orderings on the atomics and once by fences.
// TARGET: gpus
// CALL: --entry orderings --arg 0 --arg 0 --arg 0
// CALL: --entry fences --arg 0 --arg 0 --arg 0
gpu.module @kernels {
  func.func private @leave(%parts: memref<3xi32>) {
    %group = gpu.block_id x
    %number = arith.index_cast %group : index to i32
    %ten = arith.constant 10 : i32
    %part = arith.shli %ten, %number : i32
    memref.store %part, %parts[%group] : memref<3xi32>
    return
  }

  func.func private @add_up(%parts: memref<3xi32>) -> i32 {
    %c0 = arith.constant 0 : index
    %all = vector.load %parts[%c0] : memref<3xi32>, vector<3xi32>
    %sum = vector.reduction <add>, %all : vector<3xi32> into i32
    return %sum : i32
  }

  gpu.func @orderings(%parts: memref<3xi32>, %done: memref<i32>, %total: memref<i32>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 3, 1, 1>} {
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    func.call @leave(%parts) : (memref<3xi32>) -> ()
    %before = memref.atomic_rmw addi %one, %done[] {rappel.ordering = "release"} : (i32, memref<i32>) -> i32
    %is_last = arith.cmpi eq, %before, %two : i32
    scf.if %is_last {
      %count = memref.load %done[] {rappel.ordering = "acquire", rappel.scope = "device"} : memref<i32>
      %sum = func.call @add_up(%parts) : (memref<3xi32>) -> i32
      %both = arith.addi %sum, %count : i32
      memref.store %both, %total[] {rappel.ordering = "release"} : memref<i32>
    }
    gpu.return
  }

  gpu.func @fences(%parts: memref<3xi32>, %done: memref<i32>, %total: memref<i32>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 3, 1, 1>} {
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    func.call @leave(%parts) : (memref<3xi32>) -> ()
    "core.fence"() {scope = 3, ordering = 2} : () -> ()
    %before = memref.atomic_rmw addi %one, %done[] {rappel.ordering = "relaxed"} : (i32, memref<i32>) -> i32
    %is_last = arith.cmpi eq, %before, %two : i32
    scf.if %is_last {
      "core.fence"() {scope = 3, ordering = 1} : () -> ()
      %sum = func.call @add_up(%parts) : (memref<3xi32>) -> i32
      memref.store %sum, %total[] : memref<i32>
    }
    gpu.return
  }
}
