// Every id and size, as the digits of two numbers for each work item. A device function reads them, so that only
// inlining can tell it the sizes.
// TARGET: gpus
gpu.module @kernels {
  func.func private @digits(%x: index, %y: index, %z: index, %before: index) -> index {
    %a = affine.apply affine_map<(b, x, y, z) -> (b * 1000 + x * 100 + y * 10 + z)>(%before, %x, %y, %z)
    return %a : index
  }

  func.func private @sizes() -> index {
    %zero = arith.constant 0 : index
    %gx = gpu.grid_dim x
    %gy = gpu.grid_dim y
    %gz = gpu.grid_dim z
    %bx = gpu.block_dim x
    %by = gpu.block_dim y
    %bz = gpu.block_dim z
    %grid = func.call @digits(%gx, %gy, %gz, %zero) : (index, index, index, index) -> index
    %both = func.call @digits(%bx, %by, %bz, %grid) : (index, index, index, index) -> index
    return %both : index
  }

  func.func private @ids() -> index {
    %one = arith.constant 1 : index
    %gx = gpu.block_id x
    %gy = gpu.block_id y
    %gz = gpu.block_id z
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y upper_bound 8
    %tz = gpu.thread_id z
    %group = func.call @digits(%gx, %gy, %gz, %one) : (index, index, index, index) -> index
    %both = func.call @digits(%tx, %ty, %tz, %group) : (index, index, index, index) -> index
    return %both : index
  }

  gpu.func @kernel(%ids: memref<4x2x6xi32>, %sizes: memref<1xi32>)
      kernel attributes {known_block_size = array<i32: 3, 2, 2>, known_grid_size = array<i32: 2, 1, 2>} {
    %c0 = arith.constant 0 : index
    %x = gpu.global_id x
    %y = gpu.global_id y
    %z = gpu.global_id z
    %own = func.call @ids() : () -> index
    %own_word = arith.index_cast %own : index to i32
    memref.store %own_word, %ids[%z, %y, %x] : memref<4x2x6xi32>
    %all = func.call @sizes() : () -> index
    %all_word = arith.index_cast %all : index to i32
    memref.atomic_rmw assign %all_word, %sizes[%c0] : (i32, memref<1xi32>) -> i32
    gpu.return
  }
}
