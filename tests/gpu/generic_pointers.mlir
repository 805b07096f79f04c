// A memref that lies in another kind of memory for each work item, which logical pointers cannot express.
// TARGET: opencl
// CALL: --arg '[1, 2, 3, 4]'
gpu.module @kernels {
  memref.global "private" constant @table : memref<4xi32> = dense<[100, 200, 300, 400]>

  gpu.func @kernel(%data: memref<4xi32>) workgroup(%tile: memref<4xi32, 3>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %shared = memref.memory_space_cast %tile : memref<4xi32, 3> to memref<4xi32>
    %own = memref.alloca() : memref<4xi32>
    %table = memref.get_global @table : memref<4xi32>
    %twenty = arith.constant 20 : i32
    %thirty = arith.constant 30 : i32
    memref.store %twenty, %shared[%id] : memref<4xi32>
    memref.store %thirty, %own[%id] : memref<4xi32>
    %chosen = scf.index_switch %id -> memref<4xi32>
    case 0 { scf.yield %data : memref<4xi32> }
    case 1 { scf.yield %shared : memref<4xi32> }
    case 2 { scf.yield %own : memref<4xi32> }
    default { scf.yield %table : memref<4xi32> }
    %x = memref.load %chosen[%id] : memref<4xi32>
    memref.store %x, %data[%id] : memref<4xi32>
    gpu.return
  }
}
