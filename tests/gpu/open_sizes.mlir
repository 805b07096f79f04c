// A kernel that states no sizes: the count of its work items, by a reduction, and that of its workgroups.
// Vulkan needs the size of a workgroup when it compiles.
// TARGET: opencl, gfx1100
// CALL: --grid 2 --block 1
// CALL: --grid 2,3 --block 7,5,2
gpu.module @kernels {
  gpu.func @kernel(%counts: memref<2xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %items = gpu.all_reduce add %one uniform {} : (i32) -> i32
    memref.atomic_rmw assign %items, %counts[%c0] : (i32, memref<2xi32>) -> i32
    %x = gpu.grid_dim x
    %y = gpu.grid_dim y
    %groups = arith.muli %x, %y : index
    %word = arith.index_cast %groups : index to i32
    memref.atomic_rmw assign %word, %counts[%c1] : (i32, memref<2xi32>) -> i32
    gpu.return
  }
}
