// Each way to get workgroup, private and constant memory, with a value passed on through all of them.
// TARGET: gpus
// CALL: --entry chain --arg '[1, 2, 3, 4, 5, 6, 7, 8]'
// CALL: --entry chosen --arg '[1, 2, 3, 4]' --arg '[10, 20, 30, 40]'
// Every pointer here has one space, so none needs to be generic.
// RUN: rappel run %s --target opencl --features=-GenericPointer --entry chain --arg '[1, 2, 3, 4, 5, 6, 7, 8]' \
// RUN:   | grep -Fxf - %S/memory_spaces.expected
!shared = memref<4xi32, #gpu.address_space<workgroup>>
!own = memref<4xi32, #gpu.address_space<private>>
gpu.module @kernels {
  memref.global "private" constant @weights : memref<4xi32> = dense<[1, 10, 100, 1000]>
  memref.global "private" @staging : memref<4xi32, 3>

  // Gives the next work item's value. A load of it must not outlive a barrier.
  func.func private @pass_on(%memory: memref<4xi32>, %value: i32) -> i32 {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %id = gpu.thread_id x
    %after = arith.addi %id, %c1 : index
    %next = arith.andi %after, %c3 : index
    memref.store %value, %memory[%id] : memref<4xi32>
    gpu.barrier
    %read = memref.load %memory[%next] : memref<4xi32>
    gpu.barrier
    return %read : i32
  }

  gpu.func @chain(%data: memref<8xi32, #gpu.address_space<global>>) workgroup(%tile: !shared) private(%copy: !own)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %id = gpu.thread_id x
    %at = gpu.global_id x
    %x = memref.load %data[%at] : memref<8xi32, #gpu.address_space<global>>
    %first = memref.memory_space_cast %tile : !shared to memref<4xi32>
    %once = func.call @pass_on(%first, %x) : (memref<4xi32>, i32) -> i32
    %twice = func.call @pass_on(%first, %once) : (memref<4xi32>, i32) -> i32
    %staging = memref.get_global @staging : memref<4xi32, 3>
    %second = memref.memory_space_cast %staging : memref<4xi32, 3> to memref<4xi32>
    %thrice = func.call @pass_on(%second, %twice) : (memref<4xi32>, i32) -> i32
    %made = memref.alloc() : !shared
    memref.store %thrice, %made[%id] : !shared
    gpu.barrier
    memref.copy %made, %copy : !shared to !own
    memref.dealloc %made : !shared
    %weights = memref.get_global @weights : memref<4xi32>
    %weighted = memref.alloca() : memref<4xi32>
    affine.for %i = 0 to 4 {
      %value = affine.load %copy[%i] : !own
      %weight = memref.load %weights[%id] : memref<4xi32>
      %product = arith.muli %value, %weight : i32
      affine.store %product, %weighted[%i] : memref<4xi32>
    }
    %result = memref.load %weighted[%id] : memref<4xi32>
    memref.store %result, %data[%at] : memref<8xi32, #gpu.address_space<global>>
    gpu.return
  }

  // Each work item picks one of two buffers.
  gpu.func @chosen(%a: memref<4xi32>, %b: memref<4xi32>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %is_odd = arith.index_castui %id : index to i1
    %from = arith.select %is_odd, %a, %b : memref<4xi32>
    %to = scf.if %is_odd -> memref<4xi32> {
      scf.yield %b : memref<4xi32>
    } else {
      scf.yield %a : memref<4xi32>
    }
    %x = memref.load %from[%id] : memref<4xi32>
    memref.store %x, %to[%id] : memref<4xi32>
    gpu.return
  }
}
