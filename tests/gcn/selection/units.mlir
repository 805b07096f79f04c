// What all lanes agree on is loaded and computed once, until a store may have changed it. A loop's counter has 32 bits.
// TARGET: gfx900, gfx942, gfx1100
// CALL: --seed 1
// RUN: rappel compile %s --target gfx900 | FileCheck %s --check-prefixes CHECK,GFX9 --implicit-check-not _addc_
// RUN: rappel compile %s --target gfx1100 | FileCheck %s --check-prefixes CHECK,GFX11 --implicit-check-not _addc_
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%scale: memref<2xi32>, %data: memref<2x8xi32>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
      %lane = gpu.thread_id x
      %group = gpu.block_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %seven = arith.constant 7 : i32
      %large = arith.constant 74565 : i32
      // CHECK-DAG: s_load_{{dword|b32}} s{{[0-9]+}}, s[{{.*}}], s
      // CHECK-DAG: s_and_b32 s{{[0-9]+}}, 7, s
      // CHECK-DAG: global_load_{{dword|b32}} v{{[0-9]+}}, v{{[0-9]+}}, s[
      %factor = memref.load %scale[%group] : memref<2xi32>
      %few = arith.andi %factor, %seven : i32
      %rounds = arith.index_cast %few : i32 to index
      %first = memref.load %data[%group, %lane] : memref<2x8xi32>
      // Only gfx11 has room for a literal and a scalar register in one instruction.
      // GFX9: v_xad_u32 v{{[0-9]+}}, {{[sv][0-9]+}}, v{{[0-9]+}}, {{[sv][0-9]+}}
      // GFX11: v_xad_u32 v{{[0-9]+}}, 0x12345, v{{[0-9]+}}, s{{[0-9]+}}
      // CHECK: s_cbranch_scc
      %last = scf.for %round = %c0 to %rounds step %c1 iter_args(%x = %first) -> i32 {
        %mixed = arith.xori %x, %large : i32
        %next = arith.addi %mixed, %factor : i32
        scf.yield %next : i32
      }
      // CHECK: global_store_{{dword|b32}}
      memref.store %last, %data[%group, %lane] : memref<2x8xi32>
      gpu.barrier
      // CHECK-NOT: s_load
      // CHECK: global_load_{{dword|b32}}
      %stored = memref.load %data[%group, %c1] : memref<2x8xi32>
      gpu.barrier
      %sum = arith.addi %stored, %last : i32
      memref.store %sum, %data[%group, %lane] : memref<2x8xi32>
      gpu.return
    }
  }
}
