// Waits, padding and hints, which come from the tables in dialects/gcn/timing.tdl.
// RUN: rappel compile %s --target gfx900 | FileCheck %s --check-prefixes CHECK,GFX9 --implicit-check-not s_nop
// RUN: rappel compile %s --target gfx942 | FileCheck %s --check-prefixes CHECK,GFX9,GFX942
// RUN: rappel compile %s --target gfx1100 | FileCheck %s --check-prefixes CHECK,GFX11 --implicit-check-not s_nop
gpu.module @kernels {
  // Both loads start before one wait covers them.
  // CHECK-LABEL: "loads":
  // CHECK: s_load
  // CHECK: s_waitcnt lgkmcnt(0)
  // CHECK-NEXT: global_load
  // CHECK-NEXT: global_load
  // CHECK-NEXT: s_waitcnt vmcnt(0)
  // CHECK-NEXT: v_mul_f32
  // GFX11-NEXT: s_delay_alu instid0(VALU_DEP_1)
  // CHECK-NEXT: v_mul_f32
  // CHECK-NEXT: global_store
  // CHECK-NEXT: s_endpgm
  gpu.func @loads(%a: memref<64xf32>, %b: memref<64xf32>) kernel {
    %at = gpu.thread_id x
    %x = memref.load %a[%at] : memref<64xf32>
    %y = memref.load %b[%at] : memref<64xf32>
    %product = arith.mulf %x, %y : f32
    %square = arith.mulf %product, %product : f32
    memref.store %square, %a[%at] : memref<64xf32>
    gpu.return
  }

  // CHECK-LABEL: "choice":
  // CHECK: v_cmp
  // GFX942-NEXT: s_nop 1
  // GFX11-NEXT: s_delay_alu
  // CHECK-NEXT: v_cndmask
  gpu.func @choice(%a: memref<64xi32>) kernel {
    %five = arith.constant 5 : i32
    %nine = arith.constant 9 : i32
    %at = gpu.thread_id x
    %x = memref.load %a[%at] : memref<64xi32>
    %small = arith.cmpi ult, %x, %five : i32
    %y = arith.select %small, %nine, %x : i32
    memref.store %y, %a[%at] : memref<64xi32>
    gpu.return
  }

  // Only gfx1100 has two caches for one workgroup, so only there must a store have finished.
  // CHECK-LABEL: "barrier":
  // CHECK: ds_{{write|store}}_b32
  // CHECK: s_waitcnt lgkmcnt(0)
  // GFX11-NEXT: s_waitcnt_vscnt null, 0
  // CHECK-NEXT: s_barrier
  // GFX9-NOT: vscnt
  gpu.func @barrier(%a: memref<128xi32>) workgroup(%shared: memref<128xi32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %at = gpu.thread_id x
    %id = arith.index_cast %at : index to i32
    memref.store %id, %a[%at] : memref<128xi32>
    memref.store %id, %shared[%at] : memref<128xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %first = memref.load %shared[%c0] : memref<128xi32, #gpu.address_space<workgroup>>
    memref.store %first, %a[%at] : memref<128xi32>
    gpu.return
  }
}
