// Integer arithmetic in 8 bits.
// Each op is computed for each lane, and then once for the wave.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do rappel run %s --target $chip | diff - %t || exit; done
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @compute(%a: i8, %b: i8, %i: index, %out: memref<33x10xi8>) {
      %one = arith.constant 1 : i8
      %last = arith.constant 7 : i8
      %three = arith.constant 3 : i8
      %seven = arith.constant 7 : i8
      %hundred = arith.constant 100 : i8
      %least = arith.constant -100 : i8
      %byte = arith.constant 127 : i8
      %r0 = arith.addi %a, %b : i8
      %at0 = arith.constant 0 : index
      memref.store %r0, %out[%at0, %i] : memref<33x10xi8>
      %r1 = arith.subi %a, %b : i8
      %at1 = arith.constant 1 : index
      memref.store %r1, %out[%at1, %i] : memref<33x10xi8>
      %r2 = arith.muli %a, %b : i8
      %at2 = arith.constant 2 : index
      memref.store %r2, %out[%at2, %i] : memref<33x10xi8>
      %r3 = arith.andi %a, %b : i8
      %at3 = arith.constant 3 : index
      memref.store %r3, %out[%at3, %i] : memref<33x10xi8>
      %r4 = arith.ori %a, %b : i8
      %at4 = arith.constant 4 : index
      memref.store %r4, %out[%at4, %i] : memref<33x10xi8>
      %r5 = arith.xori %a, %b : i8
      %at5 = arith.constant 5 : index
      memref.store %r5, %out[%at5, %i] : memref<33x10xi8>
      %r6 = arith.minsi %a, %b : i8
      %at6 = arith.constant 6 : index
      memref.store %r6, %out[%at6, %i] : memref<33x10xi8>
      %r7 = arith.maxui %a, %b : i8
      %at7 = arith.constant 7 : index
      memref.store %r7, %out[%at7, %i] : memref<33x10xi8>
      %n = arith.andi %b, %last : i8
      %r8 = arith.shli %a, %n : i8
      %at8 = arith.constant 8 : index
      memref.store %r8, %out[%at8, %i] : memref<33x10xi8>
      %r9 = arith.shrui %a, %n : i8
      %at9 = arith.constant 9 : index
      memref.store %r9, %out[%at9, %i] : memref<33x10xi8>
      %r10 = arith.shrsi %a, %n : i8
      %at10 = arith.constant 10 : index
      memref.store %r10, %out[%at10, %i] : memref<33x10xi8>
      %r11 = math.ctlz %a : i8
      %at11 = arith.constant 11 : index
      memref.store %r11, %out[%at11, %i] : memref<33x10xi8>
      %r12 = math.cttz %a : i8
      %at12 = arith.constant 12 : index
      memref.store %r12, %out[%at12, %i] : memref<33x10xi8>
      %r13 = math.ctpop %a : i8
      %at13 = arith.constant 13 : index
      memref.store %r13, %out[%at13, %i] : memref<33x10xi8>
      %r14 = math.absi %a : i8
      %at14 = arith.constant 14 : index
      memref.store %r14, %out[%at14, %i] : memref<33x10xi8>
      %ul, %uh = arith.mului_extended %a, %b : i8
      %sl, %sh = arith.mulsi_extended %a, %b : i8
      %r15 = arith.xori %uh, %sh : i8
      %at15 = arith.constant 15 : index
      memref.store %r15, %out[%at15, %i] : memref<33x10xi8>
      %small = arith.shrsi %b, %n : i8
      %next = arith.addi %small, %one : i8
      %bad = arith.cmpi ule, %next, %one : i8
      %d = arith.select %bad, %three, %small : i8
      %r16 = arith.divui %a, %d : i8
      %at16 = arith.constant 16 : index
      memref.store %r16, %out[%at16, %i] : memref<33x10xi8>
      %r17 = arith.remui %a, %d : i8
      %at17 = arith.constant 17 : index
      memref.store %r17, %out[%at17, %i] : memref<33x10xi8>
      %r18 = arith.divsi %a, %d : i8
      %at18 = arith.constant 18 : index
      memref.store %r18, %out[%at18, %i] : memref<33x10xi8>
      %r19 = arith.remsi %a, %d : i8
      %at19 = arith.constant 19 : index
      memref.store %r19, %out[%at19, %i] : memref<33x10xi8>
      %r20 = arith.divui %a, %seven : i8
      %at20 = arith.constant 20 : index
      memref.store %r20, %out[%at20, %i] : memref<33x10xi8>
      %r21 = arith.remui %a, %seven : i8
      %at21 = arith.constant 21 : index
      memref.store %r21, %out[%at21, %i] : memref<33x10xi8>
      %r22 = arith.divsi %a, %seven : i8
      %at22 = arith.constant 22 : index
      memref.store %r22, %out[%at22, %i] : memref<33x10xi8>
      %r23 = arith.remsi %a, %seven : i8
      %at23 = arith.constant 23 : index
      memref.store %r23, %out[%at23, %i] : memref<33x10xi8>
      %r24 = arith.divui %a, %hundred : i8
      %at24 = arith.constant 24 : index
      memref.store %r24, %out[%at24, %i] : memref<33x10xi8>
      %r25 = arith.remui %a, %hundred : i8
      %at25 = arith.constant 25 : index
      memref.store %r25, %out[%at25, %i] : memref<33x10xi8>
      %r26 = arith.divsi %a, %hundred : i8
      %at26 = arith.constant 26 : index
      memref.store %r26, %out[%at26, %i] : memref<33x10xi8>
      %r27 = arith.remsi %a, %hundred : i8
      %at27 = arith.constant 27 : index
      memref.store %r27, %out[%at27, %i] : memref<33x10xi8>
      %raised = arith.maxsi %a, %least : i8
      %r28 = arith.minsi %raised, %hundred : i8
      %at28 = arith.constant 28 : index
      memref.store %r28, %out[%at28, %i] : memref<33x10xi8>
      %down = arith.shrsi %a, %three : i8
      %field = arith.andi %down, %byte : i8
      %r29 = arith.muli %field, %hundred : i8
      %at29 = arith.constant 29 : index
      memref.store %r29, %out[%at29, %i] : memref<33x10xi8>
      %up = arith.shli %a, %three : i8
      %r30 = arith.addi %up, %b : i8
      %at30 = arith.constant 30 : index
      memref.store %r30, %out[%at30, %i] : memref<33x10xi8>
      %less = arith.cmpi slt, %a, %b : i8
      %odd = arith.trunci %b : i8 to i1
      %either = arith.xori %less, %odd : i1
      %r31 = arith.extsi %either : i1 to i8
      %at31 = arith.constant 31 : index
      memref.store %r31, %out[%at31, %i] : memref<33x10xi8>
      %sum, %carry = arith.addui_extended %a, %b : i8, i1
      %carried = arith.extui %carry : i1 to i8
      %r32 = arith.addi %sum, %carried : i8
      %at32 = arith.constant 32 : index
      memref.store %r32, %out[%at32, %i] : memref<33x10xi8>
      return
    }

    gpu.func @kernel(%x: memref<8xi8>, %y: memref<8xi8>, %out: memref<33x10xi8>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
      %lane = gpu.thread_id x
      %group = gpu.block_id x
      %zero = arith.constant 0 : index
      %width = arith.constant 8 : index
      %a = memref.load %x[%lane] : memref<8xi8>
      %b = memref.load %y[%lane] : memref<8xi8>
      %shared_a = memref.load %x[%group] : memref<8xi8>
      %shared_b = memref.load %y[%group] : memref<8xi8>
      %is_first_group = arith.cmpi eq, %group, %zero : index
      scf.if %is_first_group {
        func.call @compute(%a, %b, %lane, %out) : (i8, i8, index, memref<33x10xi8>) -> ()
      }
      %is_first_lane = arith.cmpi eq, %lane, %zero : index
      scf.if %is_first_lane {
        %after = arith.addi %width, %group : index
        func.call @compute(%shared_a, %shared_b, %after, %out) : (i8, i8, index, memref<33x10xi8>) -> ()
      }
      gpu.return
    }
  }
}
