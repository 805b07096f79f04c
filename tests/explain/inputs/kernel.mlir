module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%numbers: memref<64xf32>, %factor: f32, %count: index) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %i = gpu.thread_id x
      %is_inside = arith.cmpi ult, %i, %count : index
      scf.if %is_inside {
        %number = memref.load %numbers[%i] : memref<64xf32>
        %scaled = arith.mulf %number, %factor : f32
        memref.store %scaled, %numbers[%i] : memref<64xf32>
      }
      gpu.return
    }
  }
}
