// Arithmetic in `f32` on any bits, denormals and NaNs included.
// Each op is computed for each lane, and then once for the wave.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do rappel run %s --target $chip | diff - %t || exit; done
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @compute(%a: i32, %b: i32, %i: index, %out: memref<23x10xf32>) {
      %six = arith.constant 6.0 : f32
      %zero = arith.constant 0.0 : f32
      %eight = arith.constant 8.0 : f32
      %thousand = arith.constant 1000.0 : f32
      %p = arith.bitcast %a : i32 to f32
      %q = arith.bitcast %b : i32 to f32
      %r0 = arith.addf %p, %q : f32
      %at0 = arith.constant 0 : index
      memref.store %r0, %out[%at0, %i] : memref<23x10xf32>
      %r1 = arith.subf %p, %q : f32
      %at1 = arith.constant 1 : index
      memref.store %r1, %out[%at1, %i] : memref<23x10xf32>
      %r2 = arith.mulf %p, %q : f32
      %at2 = arith.constant 2 : index
      memref.store %r2, %out[%at2, %i] : memref<23x10xf32>
      %r3 = arith.divf %p, %q : f32
      %at3 = arith.constant 3 : index
      memref.store %r3, %out[%at3, %i] : memref<23x10xf32>
      %r4 = arith.minimumf %p, %q : f32
      %at4 = arith.constant 4 : index
      memref.store %r4, %out[%at4, %i] : memref<23x10xf32>
      %r5 = arith.maximumf %p, %q : f32
      %at5 = arith.constant 5 : index
      memref.store %r5, %out[%at5, %i] : memref<23x10xf32>
      %r6 = math.sqrt %p : f32
      %at6 = arith.constant 6 : index
      memref.store %r6, %out[%at6, %i] : memref<23x10xf32>
      %r7 = math.floor %p : f32
      %at7 = arith.constant 7 : index
      memref.store %r7, %out[%at7, %i] : memref<23x10xf32>
      %r8 = math.ceil %p : f32
      %at8 = arith.constant 8 : index
      memref.store %r8, %out[%at8, %i] : memref<23x10xf32>
      %r9 = math.round %p : f32
      %at9 = arith.constant 9 : index
      memref.store %r9, %out[%at9, %i] : memref<23x10xf32>
      %r10 = math.roundeven %p : f32
      %at10 = arith.constant 10 : index
      memref.store %r10, %out[%at10, %i] : memref<23x10xf32>
      %r11 = math.trunc %p : f32
      %at11 = arith.constant 11 : index
      memref.store %r11, %out[%at11, %i] : memref<23x10xf32>
      %r12 = math.copysign %p, %q : f32
      %at12 = arith.constant 12 : index
      memref.store %r12, %out[%at12, %i] : memref<23x10xf32>
      %size = math.absf %p : f32
      %negated = arith.negf %q : f32
      %r13 = math.fma %size, %negated, %p : f32
      %at13 = arith.constant 13 : index
      memref.store %r13, %out[%at13, %i] : memref<23x10xf32>
      %r14 = arith.divf %p, %eight : f32
      %at14 = arith.constant 14 : index
      memref.store %r14, %out[%at14, %i] : memref<23x10xf32>
      %quiet = arith.addf %p, %zero : f32
      %raised = arith.maxnumf %quiet, %zero : f32
      %r15 = arith.minnumf %raised, %six : f32
      %at15 = arith.constant 15 : index
      memref.store %r15, %out[%at15, %i] : memref<23x10xf32>
      %ult = arith.cmpf ult, %size, %q : f32
      %r16 = arith.select %ult, %six, %negated : f32
      %at16 = arith.constant 16 : index
      memref.store %r16, %out[%at16, %i] : memref<23x10xf32>
      %one = arith.cmpf one, %size, %q : f32
      %r17 = arith.select %one, %six, %negated : f32
      %at17 = arith.constant 17 : index
      memref.store %r17, %out[%at17, %i] : memref<23x10xf32>
      %uno = arith.cmpf uno, %size, %q : f32
      %r18 = arith.select %uno, %six, %negated : f32
      %at18 = arith.constant 18 : index
      memref.store %r18, %out[%at18, %i] : memref<23x10xf32>
      %oge = arith.cmpf oge, %size, %q : f32
      %r19 = arith.select %oge, %six, %negated : f32
      %at19 = arith.constant 19 : index
      memref.store %r19, %out[%at19, %i] : memref<23x10xf32>
      %half = arith.truncf %p : f32 to f16
      %r20 = arith.extf %half : f16 to f32
      %at20 = arith.constant 20 : index
      memref.store %r20, %out[%at20, %i] : memref<23x10xf32>
      %limit = arith.constant 1.0e18 : f32
      %fits = arith.cmpf olt, %size, %limit : f32
      %safe = arith.select %fits, %p, %thousand : f32
      %whole = arith.fptosi %safe : f32 to i64
      %r21 = arith.sitofp %whole : i64 to f32
      %at21 = arith.constant 21 : index
      memref.store %r21, %out[%at21, %i] : memref<23x10xf32>
      %r22 = arith.remf %p, %q : f32
      %at22 = arith.constant 22 : index
      memref.store %r22, %out[%at22, %i] : memref<23x10xf32>
      return
    }

    gpu.func @kernel(%x: memref<8xi32>, %y: memref<8xi32>, %out: memref<23x10xf32>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
      %lane = gpu.thread_id x
      %group = gpu.block_id x
      %zero = arith.constant 0 : index
      %width = arith.constant 8 : index
      %a = memref.load %x[%lane] : memref<8xi32>
      %b = memref.load %y[%lane] : memref<8xi32>
      %shared_a = memref.load %x[%group] : memref<8xi32>
      %shared_b = memref.load %y[%group] : memref<8xi32>
      %is_first_group = arith.cmpi eq, %group, %zero : index
      scf.if %is_first_group {
        func.call @compute(%a, %b, %lane, %out) : (i32, i32, index, memref<23x10xf32>) -> ()
      }
      %is_first_lane = arith.cmpi eq, %lane, %zero : index
      scf.if %is_first_lane {
        %after = arith.addi %width, %group : index
        func.call @compute(%shared_a, %shared_b, %after, %out) : (i32, i32, index, memref<23x10xf32>) -> ()
      }
      gpu.return
    }
  }
}
