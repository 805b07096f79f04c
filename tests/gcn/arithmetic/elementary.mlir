// The elementary functions, in thousandths, where the interpreter's library and the series agree.
// TARGET: gfx900
// CALL: --arg '[0.25, 1.5, 7, 0.01]'
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%in: memref<4xf32>, %out: memref<4x8xi32>) kernel
        attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %id = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %thousand = arith.constant dense<1000.0> : vector<8xf32>
      %x = memref.load %in[%id] : memref<4xf32>
      %minus = arith.negf %x : f32
      %exp = math.exp %minus : f32
      %exp2 = math.exp2 %minus : f32
      %log = math.log %x : f32
      %log2 = math.log2 %x : f32
      %sin = math.sin %x : f32
      %cos = math.cos %x : f32
      %tanh = math.tanh %x : f32
      %power = math.powf %x, %exp : f32
      %all = vector.from_elements %exp, %exp2, %log, %log2, %sin, %cos, %tanh, %power : vector<8xf32>
      %scaled = arith.mulf %all, %thousand : vector<8xf32>
      %rounded = math.roundeven %scaled : vector<8xf32>
      %whole = arith.fptosi %rounded : vector<8xf32> to vector<8xi32>
      vector.store %whole, %out[%id, %c0] : memref<4x8xi32>, vector<8xi32>
      gpu.return
    }
  }
}
