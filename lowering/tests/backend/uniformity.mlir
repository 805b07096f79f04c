!buffer = memref<64xi32>

gpu.module @kernels {
  gpu.func @sources(%in: !buffer, %out: !buffer, %n: i32) private(%own: memref<4xi32, #gpu.address_space<private>>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %lane = gpu.thread_id x
    %group = gpu.block_id x
    %a = memref.load %in[%group] : !buffer
    %b = arith.muli %a, %n : i32
    memref.store %b, %out[%lane] : !buffer // uniform
    %c = memref.load %in[%lane] : !buffer
    memref.store %c, %out[%group] : !buffer // divergent
    %d = memref.atomic_rmw addi %n, %in[%group] : (i32, !buffer) -> i32
    memref.store %d, %out[%lane] : !buffer // divergent
    %at = arith.index_cast %n : i32 to index
    memref.store %c, %own[%group] : memref<4xi32, #gpu.address_space<private>>
    %e = memref.load %own[%at] : memref<4xi32, #gpu.address_space<private>>
    memref.store %e, %out[%lane] : !buffer // divergent
    gpu.return
  }

  gpu.func @merges(%in: !buffer, %out: !buffer, %n: i32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %lane = gpu.thread_id x
    %group = gpu.block_id x
    %own = memref.load %in[%lane] : !buffer
    %shared = memref.load %in[%group] : !buffer
    %parts = arith.cmpi slt, %own, %n : i32
    %a = scf.if %parts -> i32 {
      memref.store %shared, %out[%lane] : !buffer // uniform
      scf.yield %shared : i32
    } else {
      scf.yield %n : i32
    }
    memref.store %a, %in[%lane] : !buffer // divergent
    %together = arith.cmpi slt, %shared, %n : i32
    %b = scf.if %together -> i32 {
      memref.store %own, %out[%lane] : !buffer // divergent
      scf.yield %shared : i32
    } else {
      scf.yield %n : i32
    }
    memref.store %b, %in[%lane] : !buffer // uniform
    gpu.return
  }

  gpu.func @loops(%in: !buffer, %out: !buffer, %n: i32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %lane = gpu.thread_id x
    %one = arith.constant 1 : i32
    %own = memref.load %in[%lane] : !buffer
    %a = scf.for %i = %one to %n step %one iter_args(%sum = %n) -> i32 : i32 {
      memref.store %sum, %out[%lane] : !buffer // uniform
      %next = arith.muli %sum, %i : i32
      scf.yield %next : i32
    }
    memref.store %a, %in[%lane] : !buffer // uniform
    cf.br ^search(%one : i32)
  ^search(%j: i32):
    memref.store %j, %out[%lane] : !buffer // uniform
    %found = arith.cmpi eq, %j, %own : i32
    cf.cond_br %found, ^done, ^further
  ^further:
    %k = arith.addi %j, %n : i32
    memref.store %k, %in[%lane] : !buffer // uniform
    %more = arith.cmpi slt, %k, %a : i32
    cf.cond_br %more, ^search(%k : i32), ^done
  ^done:
    memref.store %j, %out[%lane] : !buffer // divergent
    gpu.return
  }
}
