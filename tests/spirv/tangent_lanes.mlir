// PoCL's own tangent of a vector is wrong for a tiny lane beside a huge one.
// RUN: rappel run %s --target opencl --arg '[1.1479432e-9, 572946200.0]' | FileCheck %s
// CHECK: [1.147943{{[0-9]*}}e-9, 0.230126{{[0-9]*}}]

gpu.module @kernels {
  gpu.func @tangent(%data: memref<2xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %first = arith.constant 0 : index
    %angles = vector.load %data[%first] : memref<2xf32>, vector<2xf32>
    %tangents = math.tan %angles : vector<2xf32>
    vector.store %tangents, %data[%first] : memref<2xf32>, vector<2xf32>
    gpu.return
  }
}
