// What divergent control flow costs: a few changes of the execution mask, and no copies.
// RUN: rappel compile %s --target gfx900 | FileCheck %s --implicit-check-not exec
gpu.module @kernels {
  // Lanes that only end need not be saved.
  // CHECK-LABEL: "guard":
  // CHECK: s_and_b64 exec, exec,
  // CHECK-NEXT: s_cbranch_execz
  gpu.func @guard(%out: memref<64xi32>, %n: i32) kernel {
    %at = gpu.thread_id x
    %id = arith.index_cast %at : index to i32
    %inside = arith.cmpi ult, %id, %n : i32
    scf.if %inside {
      memref.store %id, %out[%at] : memref<64xi32>
    }
    gpu.return
  }

  // CHECK-LABEL: "either":
  // CHECK: s_and_saveexec_b64 [[ALL:[^,]+]], [[SOME:.+]]
  // CHECK-NEXT: s_cbranch_execz
  // CHECK: s_andn2_b64 exec, [[ALL]], [[SOME]]
  // CHECK-NEXT: s_cbranch_execz
  // CHECK: s_mov_b64 exec, [[ALL]]
  gpu.func @either(%a: memref<64xi32>, %b: memref<64xi16>, %c: memref<64xi32>, %n: i32) kernel {
    %at = gpu.thread_id x
    %id = arith.index_cast %at : index to i32
    %low = arith.cmpi ult, %id, %n : i32
    scf.if %low {
      memref.store %id, %a[%at] : memref<64xi32>
    } else {
      %half = arith.trunci %id : i32 to i16
      memref.store %half, %b[%at] : memref<64xi16>
    }
    memref.store %id, %c[%at] : memref<64xi32>
    gpu.return
  }

  // A second way out of a loop needs no flag.
  // CHECK-LABEL: "chase":
  // CHECK: s_mov_b64 [[ALL:[^,]+]], exec
  // CHECK: [[LOOP:.L[0-9_]+]]:
  // CHECK: s_and{{(n2)?}}_b64 exec, exec,
  // CHECK-NEXT: s_cbranch_execz
  // CHECK: s_and{{(n2)?}}_b64 exec, exec,
  // CHECK-NEXT: s_cbranch_execnz [[LOOP]]
  // CHECK: s_mov_b64 exec, [[ALL]]
  gpu.func @chase(%next: memref<256xi32>, %seen: memref<256xi32>, %out: memref<64xi32>) kernel {
    %zero = arith.constant 0 : i32
    %seven = arith.constant 7 : i32
    %at = gpu.thread_id x
    cf.br ^step(%at : index)
  ^step(%here: index):
    %link = memref.load %next[%here] : memref<256xi32>
    %ends = arith.cmpi eq, %link, %zero : i32
    cf.cond_br %ends, ^done, ^visit
  ^visit:
    %there = arith.index_castui %link : i32 to index
    %mark = memref.load %seen[%there] : memref<256xi32>
    %goes_on = arith.cmpi ult, %mark, %seven : i32
    cf.cond_br %goes_on, ^step(%there : index), ^done
  ^done:
    memref.store %link, %out[%at] : memref<64xi32>
    gpu.return
  }
}
