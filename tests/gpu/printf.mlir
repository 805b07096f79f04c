// One work item prints, so that the order is known.
// TARGET: opencl
// CALL: --arg '[-7, 255]' --arg 2.5
gpu.module @kernels {
  gpu.func @kernel(%ints: memref<2xi32>, %real: f32)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = gpu.thread_id x
    %is_second = arith.cmpi ne, %id, %c0 : index
    scf.if %is_second {
      %negative = memref.load %ints[%c0] : memref<2xi32>
      %own = memref.load %ints[%id] : memref<2xi32>
      %byte = arith.trunci %own : i32 to i8
      %double = arith.extf %real : f32 to f64
      gpu.printf "100%% \"plain\"\n"
      gpu.printf "item %ld: [%d] [%5d] [%-5d] [%05d]\n", %id, %byte, %negative, %negative, %negative : index, i8, i32, i32, i32
      gpu.printf "%x %X %u %d\n", %own, %own, %negative, %is_second : i32, i32, i32, i1
      gpu.printf "%f %.2f %e %g\n", %real, %double, %real, %double : f32, f64, f32, f64
    }
    gpu.return
  }
}
