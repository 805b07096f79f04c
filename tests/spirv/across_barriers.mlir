// A value that was loaded before a barrier must not be loaded again after it.
// TARGET: vulkan, opencl
// CALL: --arg '[1, 2, 3, 4]'
// RUN: rappel compile %s --target opencl | FileCheck %s

// CHECK: OpLoad %i32 %{{.*}} Volatile|Aligned 4
// CHECK: OpControlBarrier
// CHECK: OpLoad %i32 %{{[0-9]+}} Aligned 4

gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %last = arith.constant 3 : index
    %i = gpu.thread_id x
    %mirror = arith.subi %last, %i : index
    %x = memref.load %data[%mirror] : memref<4xi32>
    %square = arith.muli %x, %x : i32
    gpu.barrier
    %own = memref.load %data[%i] : memref<4xi32>
    %sum = arith.addi %own, %square : i32
    memref.store %sum, %data[%i] : memref<4xi32>
    gpu.return
  }
}
