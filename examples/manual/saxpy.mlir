// y += alpha * x, with one work item for each element.
gpu.module @kernels {
  gpu.func @saxpy(%alpha: f32, %x: memref<1024xf32>, %y: memref<1024xf32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 4, 1, 1>} {
    %id = gpu.global_id x
    %a = memref.load %x[%id] : memref<1024xf32>
    %b = memref.load %y[%id] : memref<1024xf32>
    %sum = math.fma %alpha, %a, %b : f32
    memref.store %sum, %y[%id] : memref<1024xf32>
    gpu.return
  }
}
