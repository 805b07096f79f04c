// Clusters of up to 8 lanes, of which the last is partial. For whole subgroups, whose size is the target's, each work
// item checks its sum and its ids by a loop, and those that agree are counted.
// TARGET: gpus
// CALL: --entry clusters --arg '[1, 2, 3, 4, 5, 6, 7, 8, -9, 10, 11, 12, 13, 14]'
// CALL: --entry whole --arg 0
gpu.module @kernels {
  gpu.func @clusters(%in: memref<14xi32>, %out: memref<6x14xi32>)
      kernel attributes {known_block_size = array<i32: 14, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %id = gpu.thread_id x
    %x = memref.load %in[%id] : memref<14xi32>
    %fours = gpu.subgroup_reduce add %x uniform cluster(size = 4) : (i32) -> i32
    memref.store %fours, %out[%c0, %id] : memref<6x14xi32>
    %spread = gpu.subgroup_reduce maxsi %x uniform cluster(size = 2, stride = 4) : (i32) -> i32
    memref.store %spread, %out[%c1, %id] : memref<6x14xi32>
    %evens = gpu.subgroup_reduce mul %x uniform cluster(size = 4, stride = 2) : (i32) -> i32
    memref.store %evens, %out[%c2, %id] : memref<6x14xi32>
    %unmarked = gpu.subgroup_reduce minui %x cluster(size = 8) : (i32) -> i32
    memref.store %unmarked, %out[%c3, %id] : memref<6x14xi32>
    %minus = arith.constant dense<[1, -1]> : vector<2xi32>
    %both = vector.broadcast %x : i32 to vector<2xi32>
    %signed = arith.muli %both, %minus : vector<2xi32>
    %pair = gpu.subgroup_reduce minsi %signed uniform cluster(size = 2) : (vector<2xi32>) -> vector<2xi32>
    %least = vector.extract %pair[0] : i32 from vector<2xi32>
    %negated = vector.extract %pair[1] : i32 from vector<2xi32>
    memref.store %least, %out[%c4, %id] : memref<6x14xi32>
    memref.store %negated, %out[%c5, %id] : memref<6x14xi32>
    gpu.return
  }

  gpu.func @whole(%agreed: memref<1xi32>)
      kernel attributes {known_block_size = array<i32: 100, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %id = gpu.thread_id x
    %count = gpu.block_dim x
    %size = gpu.subgroup_size : index
    %number = gpu.subgroup_id : index
    %subgroups = gpu.num_subgroups : index
    %lane = gpu.lane_id
    %first = arith.muli %number, %size : index
    %past = arith.addi %first, %size : index
    %end = arith.minui %past, %count : index
    %wanted = scf.for %at = %first to %end step %c1 iter_args(%sum = %zero) -> i32 {
      %square = arith.muli %at, %at : index
      %term = arith.index_cast %square : index to i32
      %next = arith.addi %sum, %term : i32
      scf.yield %next : i32
    }
    %square = arith.muli %id, %id : index
    %term = arith.index_cast %square : index to i32
    %sum = gpu.subgroup_reduce add %term uniform : (i32) -> i32
    %sum_fits = arith.cmpi eq, %sum, %wanted : i32
    %place = arith.addi %first, %lane : index
    %lane_fits = arith.cmpi eq, %place, %id : index
    %needed = arith.ceildivui %count, %size : index
    %count_fits = arith.cmpi eq, %needed, %subgroups : index
    %ids_fit = arith.andi %lane_fits, %count_fits : i1
    %fits = arith.andi %sum_fits, %ids_fit : i1
    %vote = arith.extui %fits : i1 to i32
    memref.atomic_rmw addi %vote, %agreed[%c0] : (i32, memref<1xi32>) -> i32
    gpu.return
  }
}
