// Each way to round a double to a whole number, at halves, at zeros, and where `f32` has no fraction left.
// TARGET: vulkan, opencl
// CALL: --arg '[-0.3, 0.5, -2.5, 123456789.5, -5000000000.25, 2251799813685248.5, -1e300, inf]' --arg 0
gpu.module @kernels {
  gpu.func @kernel(%in: memref<8xf64>, %out: memref<8x5xf64>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : index
    %i = gpu.thread_id x
    %x = memref.load %in[%i] : memref<8xf64>
    %floor = math.floor %x : f64
    %ceil = math.ceil %x : f64
    %trunc = math.trunc %x : f64
    %round = math.round %x : f64
    %roundeven = math.roundeven %x : f64
    %all = vector.from_elements %floor, %ceil, %trunc, %round, %roundeven : vector<5xf64>
    vector.store %all, %out[%i, %zero] : memref<8x5xf64>, vector<5xf64>
    gpu.return
  }
}
