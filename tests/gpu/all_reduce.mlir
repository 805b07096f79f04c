// Each kind, a region that needs its operands in order, and a float sum in a loop that rounds alike on every target.
// TARGET: gpus
// CALL: --entry kinds --arg '[7, -3, 13, 5, 21]' --arg '[1.5, -2, 0.25, 8, 3]'
// CALL: --entry many_waves --arg 0
gpu.module @kernels {
  gpu.func @kinds(%ints: memref<5xi32>, %floats: memref<5xf32>, %int_totals: memref<9xi32>,
                  %float_totals: memref<6xf32>)
      kernel attributes {known_block_size = array<i32: 5, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %id = gpu.thread_id x
    %x = memref.load %ints[%id] : memref<5xi32>
    %f = memref.load %floats[%id] : memref<5xf32>
    %add = gpu.all_reduce add %x uniform {} : (i32) -> i32
    %mul = gpu.all_reduce mul %x uniform {} : (i32) -> i32
    %and = gpu.all_reduce and %x uniform {} : (i32) -> i32
    %or = gpu.all_reduce or %x uniform {} : (i32) -> i32
    %xor = gpu.all_reduce xor %x uniform {} : (i32) -> i32
    %minsi = gpu.all_reduce minsi %x uniform {} : (i32) -> i32
    %maxsi = gpu.all_reduce maxsi %x uniform {} : (i32) -> i32
    %minui = gpu.all_reduce minui %x uniform {} : (i32) -> i32
    %maxui = gpu.all_reduce maxui %x uniform {} : (i32) -> i32
    %fadd = gpu.all_reduce add %f uniform {} : (f32) -> f32
    %fmul = gpu.all_reduce mul %f uniform {} : (f32) -> f32
    %fminnumf = gpu.all_reduce minnumf %f uniform {} : (f32) -> f32
    %fmaxnumf = gpu.all_reduce maxnumf %f uniform {} : (f32) -> f32
    %fminimumf = gpu.all_reduce minimumf %f uniform {} : (f32) -> f32
    %fmaximumf = gpu.all_reduce maximumf %f uniform {} : (f32) -> f32
    %last = arith.constant 4 : index
    %is_last = arith.cmpi eq, %id, %last : index
    scf.if %is_last {
      memref.store %add, %int_totals[%c0] : memref<9xi32>
      memref.store %mul, %int_totals[%c1] : memref<9xi32>
      memref.store %and, %int_totals[%c2] : memref<9xi32>
      memref.store %or, %int_totals[%c3] : memref<9xi32>
      memref.store %xor, %int_totals[%c4] : memref<9xi32>
      memref.store %minsi, %int_totals[%c5] : memref<9xi32>
      memref.store %maxsi, %int_totals[%c6] : memref<9xi32>
      memref.store %minui, %int_totals[%c7] : memref<9xi32>
      memref.store %maxui, %int_totals[%c8] : memref<9xi32>
      memref.store %fadd, %float_totals[%c0] : memref<6xf32>
      memref.store %fmul, %float_totals[%c1] : memref<6xf32>
      memref.store %fminnumf, %float_totals[%c2] : memref<6xf32>
      memref.store %fmaxnumf, %float_totals[%c3] : memref<6xf32>
      memref.store %fminimumf, %float_totals[%c4] : memref<6xf32>
      memref.store %fmaximumf, %float_totals[%c5] : memref<6xf32>
    }
    gpu.return
  }

  gpu.func @many_waves(%sum_of_ends: memref<1xi32>, %rounded: memref<1xf32>)
      kernel attributes {known_block_size = array<i32: 30, 10, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c30 = arith.constant 30 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %row = arith.muli %y, %c30 : index
    %id = arith.addi %row, %x : index
    %number = arith.index_cast %id : index to i64
    %width = arith.constant 32 : i64
    %start = arith.shli %number, %width : i64
    %run = arith.ori %start, %number : i64
    // Joins two runs of ids, each its first and its last, and gives -1 unless the second follows the first.
    %whole = gpu.all_reduce %run uniform {
    ^bb0(%low: i64, %high: i64):
      %one = arith.constant 1 : i64
      %half = arith.constant 32 : i64
      %mask = arith.constant 0xffffffff : i64
      %low_end = arith.andi %low, %mask : i64
      %wanted = arith.addi %low_end, %one : i64
      %high_start = arith.shrui %high, %half : i64
      %follows = arith.cmpi eq, %wanted, %high_start : i64
      cf.cond_br %follows, ^joined, ^apart
    ^joined:
      %low_start = arith.subi %low, %low_end : i64
      %high_end = arith.andi %high, %mask : i64
      %both = arith.ori %low_start, %high_end : i64
      gpu.yield %both : i64
    ^apart:
      %none = arith.constant -1 : i64
      gpu.yield %none : i64
    } : (i64) -> i64
    %short = arith.trunci %whole : i64 to i32
    memref.atomic_rmw addi %short, %sum_of_ends[%c0] : (i32, memref<1xi32>) -> i32
    %small = arith.index_cast %id : index to i32
    %real = arith.sitofp %small : i32 to f32
    %tenth = arith.constant 0.1 : f32
    %term = arith.mulf %real, %tenth : f32
    %total = scf.for %round = %c0 to %c2 step %c1 iter_args(%own = %term) -> f32 {
      %sum = gpu.all_reduce add %own uniform {} : (f32) -> f32
      %next = arith.addf %sum, %term : f32
      scf.yield %next : f32
    }
    %is_first = arith.cmpi eq, %id, %c0 : index
    scf.if %is_first {
      memref.store %total, %rounded[%c0] : memref<1xf32>
    }
    gpu.return
  }
}
