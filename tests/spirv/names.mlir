// Values and variables keep the names that the source gives them. A number is no name.
// RUN: for target in vulkan opencl; do rappel compile %s --target $target | FileCheck %s || exit; done
// CHECK-NOT: OpName {{.*}} "0"
// CHECK-DAG: %tile = OpVariable {{.*}} Workgroup
// CHECK-DAG: %history = OpVariable {{.*}} Function
// CHECK-DAG: %scratch = OpVariable {{.*}} Function
// CHECK-DAG: %sample = OpLoad
// CHECK-DAG: %square = OpFMul {{.*}} %sample %sample
// CHECK-DAG: %by_location = OpFAdd
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xf32>, %at: index) workgroup(%tile: memref<4xf32, 3>) private(%history: memref<4xf32, 5>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %scratch = memref.alloca() : memref<4xf32>
    %sample = memref.load %data[%i] : memref<4xf32>
    %square = arith.mulf %sample, %sample : f32
    memref.store %square, %tile[%i] : memref<4xf32, 3>
    memref.store %square, %history[%i] : memref<4xf32, 5>
    memref.store %square, %scratch[%i] : memref<4xf32>
    %0 = memref.load %history[%at] : memref<4xf32, 5>
    %1 = memref.load %scratch[%at] : memref<4xf32>
    %2 = arith.addf %0, %1 : f32 loc("by location")
    memref.store %2, %data[%i] : memref<4xf32>
    gpu.return
  }
}
