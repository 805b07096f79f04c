// What `simplify` knows of ids, and what it must leave in place.
// RUN: rappel compile %s --target vulkan --stop-after simplify | FileCheck %s
gpu.module @kernels {
  func.func private @is_inside() -> i1 {
    %id = gpu.thread_id x
    %size = gpu.block_dim x
    %inside = arith.cmpi ult, %id, %size : index
    return %inside : i1
  }

  // CHECK-LABEL: @stated_sizes_decide_a_test
  // CHECK-NOT: {{workgroup_size|cond_br|core.ult}}
  // CHECK: core.store
  gpu.func @stated_sizes_decide_a_test(%out: memref<i32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %inside = func.call @is_inside() : () -> i1
    %one = arith.constant 1 : i32
    scf.if %inside {
      memref.store %one, %out[] : memref<i32>
    }
    gpu.return
  }

  // CHECK-LABEL: @loads_stay_apart
  // CHECK: core.load
  // CHECK-NEXT: core.barrier
  // CHECK-NEXT: core.load
  // CHECK: core.atomic_load
  // CHECK-NEXT: core.load
  // CHECK-NEXT: core.fence
  // CHECK-NEXT: core.load
  gpu.func @loads_stay_apart(%in: memref<i32>, %flag: memref<i32>) kernel {
    %a = memref.load %in[] : memref<i32>
    gpu.barrier
    %b = memref.load %in[] : memref<i32>
    %unused = memref.load %flag[] {rappel.ordering = "acquire"} : memref<i32>
    %c = memref.load %in[] : memref<i32>
    "core.fence"() {scope = 3, ordering = 1} : () -> ()
    %d = memref.load %in[] : memref<i32>
    %all = vector.from_elements %a, %b, %c, %d : vector<4xi32>
    %sum = vector.reduction <add>, %all : vector<4xi32> into i32
    memref.store %sum, %flag[] : memref<i32>
    gpu.return
  }

  // Equal shuffles are not merged, hoisted out of a loop, or sunk to their use.
  // CHECK-LABEL: @shuffles_keep_their_blocks
  // CHECK: core.read_lane
  // CHECK: cf.cond_br
  // CHECK: {{^ *\^bb}}
  // CHECK-NEXT: core.read_lane
  // CHECK: core.store
  gpu.func @shuffles_keep_their_blocks(%out: memref<i32>, %lane: i32) kernel {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %own = arith.index_cast %id : index to i32
    %before = gpu.subgroup_broadcast %own, specific_lane %lane : i32
    scf.for %round = %zero to %own step %one : i32 {
      %inside = gpu.subgroup_broadcast %own, specific_lane %lane : i32
      %difference = arith.subi %inside, %before : i32
      memref.store %difference, %out[] : memref<i32>
    }
    gpu.return
  }
}
