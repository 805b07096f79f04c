// Constant memory; a flat pointer that is cast back to each space; and atomics through a flat pointer.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do \
// RUN:   rappel run %s --target $chip | diff - %t && rappel compile %s --target $chip | FileCheck %s || exit; \
// RUN: done
// CHECK-DAG: s_load_{{dword|b32}} s{{[0-9]+}}, s[{{.*}}], s{{[0-9]+}}
// CHECK-DAG: global_load_{{dword|b32}} v
// CHECK-DAG: flat_atomic_add
// CHECK-DAG: flat_atomic_cmpswap
// CHECK-DAG: global_store_{{dword|b32}} v
// CHECK-DAG: ds_{{read|load}}_b32 v
// CHECK-DAG: scratch_load_{{dword|b32}} v
!flat = memref<3xi32>
gpu.module @kernels {
  memref.global "private" constant @table : memref<3xi32> = dense<[3, 50, 700]>

  gpu.func @kernel(%data: !flat, %out: memref<3xi32>) workgroup(%shared: memref<3xi32, 3>) private(%own: memref<3xi32, 5>)
      kernel attributes {known_block_size = array<i32: 3, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %table = memref.get_global @table : memref<3xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %word = memref.load %out[%c0] : memref<3xi32>
    %number = arith.index_cast %word : i32 to index
    %uniform = arith.andi %number, %c1 : index
    %for_all = memref.load %table[%uniform] : memref<3xi32>
    %for_one = memref.load %table[%id] : memref<3xi32>
    gpu.barrier

    %from_shared = memref.memory_space_cast %shared : memref<3xi32, 3> to !flat
    %from_own = memref.memory_space_cast %own : memref<3xi32, 5> to !flat
    %is_first = arith.cmpi eq, %id, %c0 : index
    %public = arith.select %is_first, %data, %from_shared : !flat
    memref.store %for_one, %public[%id] : !flat
    %old = memref.atomic_rmw addi %for_all, %public[%id] {rappel.scope = "system"} : (i32, !flat) -> i32
    memref.atomic_rmw muli %old, %public[%id] {rappel.ordering = "relaxed"} : (i32, !flat) -> i32
    memref.store %old, %own[%id] : memref<3xi32, 5>

    %last = arith.cmpi ugt, %id, %c1 : index
    %any = arith.select %last, %from_own, %public : !flat
    %found = scf.index_switch %id -> i32
    case 0 {
      %back = memref.memory_space_cast %any : !flat to memref<3xi32, 1>
      %x = memref.load %back[%id] : memref<3xi32, 1>
      scf.yield %x : i32
    }
    case 1 {
      %back = memref.memory_space_cast %any : !flat to memref<3xi32, 3>
      %x = memref.load %back[%id] : memref<3xi32, 3>
      scf.yield %x : i32
    }
    default {
      %back = memref.memory_space_cast %any : !flat to memref<3xi32, 5>
      %x = memref.load %back[%id] : memref<3xi32, 5>
      scf.yield %x : i32
    }
    memref.store %found, %out[%id] : memref<3xi32>
    gpu.return
  }
}
