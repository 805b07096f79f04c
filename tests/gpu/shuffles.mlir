// Each mode of shuffle, with -1 where the result is not valid, and values of every size. Any wave has 8 lanes.
// TARGET: gpus
// CALL: --entry modes --arg '[10, 11, 12, 13, 17, 16, 15, 14]'
// CALL: --entry types --arg '[1, 2, -3, -4]' --arg '[1, -2, 4294967296, -4294967297]' --arg '[0.1, -2, 1e300, 4]' \
// CALL:   --arg '[[1, 2], [3, 4], [5, 6], [7, 8]]' --arg '[[1, 2, 3, 4], [5, 6, 7, 8], [-1, -2, -3, -4], [0, 9, 0, 9]]'
gpu.module @kernels {
  gpu.func @modes(%in: memref<8xi32>, %out: memref<8x8xi32>)
      kernel attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %id = gpu.thread_id x
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %six = arith.constant 6 : i32
    %eight = arith.constant 8 : i32
    %x = memref.load %in[%id] : memref<8xi32>
    %none = arith.constant -1 : i32
    %own = arith.andi %x, %three : i32
    %xor:2 = gpu.shuffle xor %x, %three, %eight : i32
    %xor_or_none = arith.select %xor#1, %xor#0, %none : i32
    memref.store %xor_or_none, %out[%c0, %id] : memref<8x8xi32>
    %up:2 = gpu.shuffle up %x, %three, %eight : i32
    %up_or_none = arith.select %up#1, %up#0, %none : i32
    memref.store %up_or_none, %out[%c1, %id] : memref<8x8xi32>
    %down:2 = gpu.shuffle down %x, %one, %eight : i32
    %down_or_none = arith.select %down#1, %down#0, %none : i32
    memref.store %down_or_none, %out[%c2, %id] : memref<8x8xi32>
    %idx:2 = gpu.shuffle idx %x, %six, %eight : i32
    %idx_or_none = arith.select %idx#1, %idx#0, %none : i32
    memref.store %idx_or_none, %out[%c3, %id] : memref<8x8xi32>
    %each:2 = gpu.shuffle idx %x, %own, %eight : i32
    %each_or_none = arith.select %each#1, %each#0, %none : i32
    memref.store %each_or_none, %out[%c4, %id] : memref<8x8xi32>
    %narrow:2 = gpu.shuffle xor %x, %three, %six : i32
    %narrow_or_none = arith.select %narrow#1, %narrow#0, %none : i32
    memref.store %narrow_or_none, %out[%c5, %id] : memref<8x8xi32>
    %rotated:2 = gpu.rotate %x, 3, 8 : i32
    %rotated_or_none = arith.select %rotated#1, %rotated#0, %none : i32
    memref.store %rotated_or_none, %out[%c6, %id] : memref<8x8xi32>
    %sixth = gpu.subgroup_broadcast %x, specific_lane %six : i32
    memref.store %sixth, %out[%c7, %id] : memref<8x8xi32>
    gpu.return
  }

  gpu.func @types(%bytes: memref<4xi8>, %longs: memref<4xi64>, %doubles: memref<4xf64>,
                  %pairs: memref<4xvector<2xf32>>, %quads: memref<4xvector<4xi8>>, %flags: memref<4xi32>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %bytes_own = memref.load %bytes[%id] : memref<4xi8>
    %bytes_other:2 = gpu.shuffle xor %bytes_own, %one, %four : i8
    memref.store %bytes_other#0, %bytes[%id] : memref<4xi8>
    %longs_own = memref.load %longs[%id] : memref<4xi64>
    %longs_other:2 = gpu.shuffle xor %longs_own, %one, %four : i64
    memref.store %longs_other#0, %longs[%id] : memref<4xi64>
    %doubles_own = memref.load %doubles[%id] : memref<4xf64>
    %doubles_other:2 = gpu.shuffle xor %doubles_own, %one, %four : f64
    memref.store %doubles_other#0, %doubles[%id] : memref<4xf64>
    %pairs_own = memref.load %pairs[%id] : memref<4xvector<2xf32>>
    %pairs_other:2 = gpu.shuffle xor %pairs_own, %one, %four : vector<2xf32>
    memref.store %pairs_other#0, %pairs[%id] : memref<4xvector<2xf32>>
    %quads_own = memref.load %quads[%id] : memref<4xvector<4xi8>>
    %quads_other:2 = gpu.shuffle xor %quads_own, %one, %four : vector<4xi8>
    memref.store %quads_other#0, %quads[%id] : memref<4xvector<4xi8>>
    %odd = arith.trunci %bytes_own : i8 to i1
    %flag:2 = gpu.shuffle xor %odd, %one, %four : i1
    %flag_word = arith.extui %flag#0 : i1 to i32
    memref.store %flag_word, %flags[%id] : memref<4xi32>
    gpu.return
  }
}
