// Integer arithmetic in 32 bits.
// Each op is computed for each lane, and then once for the wave.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do rappel run %s --target $chip | diff - %t || exit; done
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @compute(%a: i32, %b: i32, %i: index, %out: memref<37x10xi32>) {
      %one = arith.constant 1 : i32
      %last = arith.constant 31 : i32
      %three = arith.constant 3 : i32
      %seven = arith.constant 7 : i32
      %hundred = arith.constant 100 : i32
      %least = arith.constant -100 : i32
      %byte = arith.constant 127 : i32
      %r0 = arith.addi %a, %b : i32
      %at0 = arith.constant 0 : index
      memref.store %r0, %out[%at0, %i] : memref<37x10xi32>
      %r1 = arith.subi %a, %b : i32
      %at1 = arith.constant 1 : index
      memref.store %r1, %out[%at1, %i] : memref<37x10xi32>
      %r2 = arith.muli %a, %b : i32
      %at2 = arith.constant 2 : index
      memref.store %r2, %out[%at2, %i] : memref<37x10xi32>
      %r3 = arith.andi %a, %b : i32
      %at3 = arith.constant 3 : index
      memref.store %r3, %out[%at3, %i] : memref<37x10xi32>
      %r4 = arith.ori %a, %b : i32
      %at4 = arith.constant 4 : index
      memref.store %r4, %out[%at4, %i] : memref<37x10xi32>
      %r5 = arith.xori %a, %b : i32
      %at5 = arith.constant 5 : index
      memref.store %r5, %out[%at5, %i] : memref<37x10xi32>
      %r6 = arith.minsi %a, %b : i32
      %at6 = arith.constant 6 : index
      memref.store %r6, %out[%at6, %i] : memref<37x10xi32>
      %r7 = arith.maxui %a, %b : i32
      %at7 = arith.constant 7 : index
      memref.store %r7, %out[%at7, %i] : memref<37x10xi32>
      %n = arith.andi %b, %last : i32
      %r8 = arith.shli %a, %n : i32
      %at8 = arith.constant 8 : index
      memref.store %r8, %out[%at8, %i] : memref<37x10xi32>
      %r9 = arith.shrui %a, %n : i32
      %at9 = arith.constant 9 : index
      memref.store %r9, %out[%at9, %i] : memref<37x10xi32>
      %r10 = arith.shrsi %a, %n : i32
      %at10 = arith.constant 10 : index
      memref.store %r10, %out[%at10, %i] : memref<37x10xi32>
      %r11 = math.ctlz %a : i32
      %at11 = arith.constant 11 : index
      memref.store %r11, %out[%at11, %i] : memref<37x10xi32>
      %r12 = math.cttz %a : i32
      %at12 = arith.constant 12 : index
      memref.store %r12, %out[%at12, %i] : memref<37x10xi32>
      %r13 = math.ctpop %a : i32
      %at13 = arith.constant 13 : index
      memref.store %r13, %out[%at13, %i] : memref<37x10xi32>
      %r14 = math.absi %a : i32
      %at14 = arith.constant 14 : index
      memref.store %r14, %out[%at14, %i] : memref<37x10xi32>
      %ul, %uh = arith.mului_extended %a, %b : i32
      %sl, %sh = arith.mulsi_extended %a, %b : i32
      %r15 = arith.xori %uh, %sh : i32
      %at15 = arith.constant 15 : index
      memref.store %r15, %out[%at15, %i] : memref<37x10xi32>
      %small = arith.shrsi %b, %n : i32
      %next = arith.addi %small, %one : i32
      %bad = arith.cmpi ule, %next, %one : i32
      %d = arith.select %bad, %three, %small : i32
      %r16 = arith.divui %a, %d : i32
      %at16 = arith.constant 16 : index
      memref.store %r16, %out[%at16, %i] : memref<37x10xi32>
      %r17 = arith.remui %a, %d : i32
      %at17 = arith.constant 17 : index
      memref.store %r17, %out[%at17, %i] : memref<37x10xi32>
      %r18 = arith.divsi %a, %d : i32
      %at18 = arith.constant 18 : index
      memref.store %r18, %out[%at18, %i] : memref<37x10xi32>
      %r19 = arith.remsi %a, %d : i32
      %at19 = arith.constant 19 : index
      memref.store %r19, %out[%at19, %i] : memref<37x10xi32>
      %r20 = arith.divui %a, %seven : i32
      %at20 = arith.constant 20 : index
      memref.store %r20, %out[%at20, %i] : memref<37x10xi32>
      %r21 = arith.remui %a, %seven : i32
      %at21 = arith.constant 21 : index
      memref.store %r21, %out[%at21, %i] : memref<37x10xi32>
      %r22 = arith.divsi %a, %seven : i32
      %at22 = arith.constant 22 : index
      memref.store %r22, %out[%at22, %i] : memref<37x10xi32>
      %r23 = arith.remsi %a, %seven : i32
      %at23 = arith.constant 23 : index
      memref.store %r23, %out[%at23, %i] : memref<37x10xi32>
      %r24 = arith.divui %a, %hundred : i32
      %at24 = arith.constant 24 : index
      memref.store %r24, %out[%at24, %i] : memref<37x10xi32>
      %r25 = arith.remui %a, %hundred : i32
      %at25 = arith.constant 25 : index
      memref.store %r25, %out[%at25, %i] : memref<37x10xi32>
      %r26 = arith.divsi %a, %hundred : i32
      %at26 = arith.constant 26 : index
      memref.store %r26, %out[%at26, %i] : memref<37x10xi32>
      %r27 = arith.remsi %a, %hundred : i32
      %at27 = arith.constant 27 : index
      memref.store %r27, %out[%at27, %i] : memref<37x10xi32>
      %raised = arith.maxsi %a, %least : i32
      %r28 = arith.minsi %raised, %hundred : i32
      %at28 = arith.constant 28 : index
      memref.store %r28, %out[%at28, %i] : memref<37x10xi32>
      %down = arith.shrsi %a, %three : i32
      %field = arith.andi %down, %byte : i32
      %r29 = arith.muli %field, %hundred : i32
      %at29 = arith.constant 29 : index
      memref.store %r29, %out[%at29, %i] : memref<37x10xi32>
      %up = arith.shli %a, %three : i32
      %r30 = arith.addi %up, %b : i32
      %at30 = arith.constant 30 : index
      memref.store %r30, %out[%at30, %i] : memref<37x10xi32>
      %less = arith.cmpi slt, %a, %b : i32
      %odd = arith.trunci %b : i32 to i1
      %either = arith.xori %less, %odd : i1
      %r31 = arith.extsi %either : i1 to i32
      %at31 = arith.constant 31 : index
      memref.store %r31, %out[%at31, %i] : memref<37x10xi32>
      %sum, %carry = arith.addui_extended %a, %b : i32, i1
      %carried = arith.extui %carry : i1 to i32
      %r32 = arith.addi %sum, %carried : i32
      %at32 = arith.constant 32 : index
      memref.store %r32, %out[%at32, %i] : memref<37x10xi32>
      %si_f32 = arith.sitofp %a : i32 to f32
      %r33 = arith.bitcast %si_f32 : f32 to i32
      %at33 = arith.constant 33 : index
      memref.store %r33, %out[%at33, %i] : memref<37x10xi32>
      %ui_f32 = arith.uitofp %a : i32 to f32
      %r34 = arith.bitcast %ui_f32 : f32 to i32
      %at34 = arith.constant 34 : index
      memref.store %r34, %out[%at34, %i] : memref<37x10xi32>
      %si_f64 = arith.sitofp %a : i32 to f64
      %r35 = arith.fptosi %si_f64 : f64 to i32
      %at35 = arith.constant 35 : index
      memref.store %r35, %out[%at35, %i] : memref<37x10xi32>
      %ui_f64 = arith.uitofp %a : i32 to f64
      %r36 = arith.fptoui %ui_f64 : f64 to i32
      %at36 = arith.constant 36 : index
      memref.store %r36, %out[%at36, %i] : memref<37x10xi32>
      return
    }

    gpu.func @kernel(%x: memref<8xi32>, %y: memref<8xi32>, %out: memref<37x10xi32>) kernel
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
        func.call @compute(%a, %b, %lane, %out) : (i32, i32, index, memref<37x10xi32>) -> ()
      }
      %is_first_lane = arith.cmpi eq, %lane, %zero : index
      scf.if %is_first_lane {
        %after = arith.addi %width, %group : index
        func.call @compute(%shared_a, %shared_b, %after, %out) : (i32, i32, index, memref<37x10xi32>) -> ()
      }
      gpu.return
    }
  }
}
