// Takes the least element of a row from each.
gpu.module @kernels {
  gpu.func @center(%row: memref<256xi32>) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %x = memref.load %row[%id] : memref<256xi32>
    %least = gpu.all_reduce minsi %x uniform {} : (i32) -> i32
    %y = arith.subi %x, %least : i32
    memref.store %y, %row[%id] : memref<256xi32>
    gpu.return
  }
}
