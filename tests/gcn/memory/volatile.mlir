// Volatile accesses in each space: the bits that pass the caches, the wait after each, and the offsets 4095, 4096 and -2.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do \
// RUN:   case $chip in \
// RUN:     gfx900)  load=' glc' store= wait='s_waitcnt vmcnt(0)';; \
// RUN:     gfx942)  load=' sc0 sc1' store=' sc0 sc1' wait='s_waitcnt vmcnt(0)';; \
// RUN:     gfx1100) load=' glc dlc' store=' dlc' wait='s_waitcnt_vscnt null, 0';; \
// RUN:   esac; \
// RUN:   rappel run %s --target $chip | diff - %t && rappel compile %s --target $chip -o %t.hsaco && \
// RUN:   rappel compile %s --target $chip | FileCheck %s "-DLOAD=$load" "-DSTORE=$store" "-DWAIT=$wait" || exit; \
// RUN: done
gpu.module @kernels {
  memref.global "private" @far : memref<4128xi8> = dense<0>
  memref.global "private" constant @table : memref<2xi8> = dense<[3, 5]>

  gpu.func @kernel(%data: memref<2xi8>) workgroup(%shared: memref<4128xi8, 3>) private(%own: memref<4128xi8, 5>)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %is_odd = arith.index_cast %id : index to i1
    %global = memref.get_global @far : memref<4128xi8>
    %generic = memref.memory_space_cast %shared : memref<4128xi8, 3> to memref<4128xi8>
    %flat = arith.select %is_odd, %global, %generic : memref<4128xi8>
    %c16 = arith.constant 16 : index
    %spread = arith.muli %id, %c16 : index
    %c2 = arith.constant 2 : index
    %start = arith.ori %spread, %c2 : index
    %c4095 = arith.constant 4095 : index
    %c4096 = arith.constant 4096 : index
    %last = arith.addi %start, %c4095 : index
    %past = arith.addi %start, %c4096 : index
    %before = arith.subi %start, %c2 : index

    // CHECK: global_load_{{ubyte|u8}} {{.*}}[[LOAD]]{{$}}
    // CHECK-NEXT: s_waitcnt vmcnt(0)
    %table = memref.get_global @table : memref<2xi8>
    %constant = memref.load %table[%id] {rappel.volatile} : memref<2xi8>

    // CHECK: global_store_{{byte|b8}} {{.*}} offset:4095[[STORE]]{{$}}
    // CHECK-NEXT: [[WAIT]]
    // CHECK-NOT: offset:4096
    // CHECK: global_load_{{ubyte|u8}} {{.*}} offset:4095[[LOAD]]{{$}}
    // CHECK-NEXT: s_waitcnt vmcnt(0)
    memref.store %constant, %global[%last] {rappel.volatile} : memref<4128xi8>
    memref.store %constant, %global[%past] {rappel.volatile} : memref<4128xi8>
    memref.store %constant, %global[%before] {rappel.volatile} : memref<4128xi8>
    %global_last = memref.load %global[%last] {rappel.volatile} : memref<4128xi8>
    %global_past = memref.load %global[%past] {rappel.volatile} : memref<4128xi8>
    %global_before = memref.load %global[%before] {rappel.volatile} : memref<4128xi8>
    %global_product = arith.muli %global_last, %global_past : i8
    %global_sum = arith.addi %global_product, %global_before : i8

    // CHECK: flat_store_{{byte|b8}} {{.*}} offset:4095[[STORE]]{{$}}
    // CHECK-NEXT: [[WAIT]]
    // CHECK-NOT: offset:4096
    // CHECK-NOT: offset:-2
    // CHECK: flat_load_{{ubyte|u8}} {{.*}} offset:4095[[LOAD]]{{$}}
    // CHECK-NEXT: s_waitcnt vmcnt(0) lgkmcnt(0)
    memref.store %global_sum, %flat[%last] {rappel.volatile} : memref<4128xi8>
    memref.store %global_sum, %flat[%past] {rappel.volatile} : memref<4128xi8>
    memref.store %global_sum, %flat[%before] {rappel.volatile} : memref<4128xi8>
    %flat_last = memref.load %flat[%last] {rappel.volatile} : memref<4128xi8>
    %flat_past = memref.load %flat[%past] {rappel.volatile} : memref<4128xi8>
    %flat_before = memref.load %flat[%before] {rappel.volatile} : memref<4128xi8>
    %flat_product = arith.muli %flat_last, %flat_past : i8
    %flat_sum = arith.addi %flat_product, %flat_before : i8

    // CHECK: scratch_store_{{byte|b8}} {{.*}} offset:4095[[STORE]]{{$}}
    // CHECK-NEXT: [[WAIT]]
    // CHECK-NOT: offset:4096
    // CHECK-NOT: offset:-2
    // CHECK: scratch_load_{{ubyte|u8}} {{.*}} offset:4095[[LOAD]]{{$}}
    // CHECK-NEXT: s_waitcnt vmcnt(0)
    memref.store %flat_sum, %own[%last] {rappel.volatile} : memref<4128xi8, 5>
    memref.store %flat_sum, %own[%past] {rappel.volatile} : memref<4128xi8, 5>
    memref.store %flat_sum, %own[%before] {rappel.volatile} : memref<4128xi8, 5>
    %own_last = memref.load %own[%last] {rappel.volatile} : memref<4128xi8, 5>
    %own_past = memref.load %own[%past] {rappel.volatile} : memref<4128xi8, 5>
    %own_before = memref.load %own[%before] {rappel.volatile} : memref<4128xi8, 5>
    %own_product = arith.muli %own_last, %own_past : i8
    %own_sum = arith.addi %own_product, %own_before : i8

    // CHECK: ds_{{write|store}}_b8 {{.*}} offset:4095{{$}}
    // CHECK: ds_{{write|store}}_b8 {{.*}} offset:4096{{$}}
    // CHECK: ds_{{write|store}}_b8 v{{[0-9]+}}, v{{[0-9]+$}}
    // CHECK: ds_{{read|load}}_u8 {{.*}} offset:4095{{$}}
    memref.store %own_sum, %shared[%last] {rappel.volatile} : memref<4128xi8, 3>
    memref.store %own_sum, %shared[%past] {rappel.volatile} : memref<4128xi8, 3>
    memref.store %own_sum, %shared[%before] {rappel.volatile} : memref<4128xi8, 3>
    %shared_last = memref.load %shared[%last] {rappel.volatile} : memref<4128xi8, 3>
    %shared_past = memref.load %shared[%past] {rappel.volatile} : memref<4128xi8, 3>
    %shared_before = memref.load %shared[%before] {rappel.volatile} : memref<4128xi8, 3>
    %shared_product = arith.muli %shared_last, %shared_past : i8
    %shared_sum = arith.addi %shared_product, %shared_before : i8
    memref.store %shared_sum, %data[%id] : memref<2xi8>
    gpu.return
  }
}
