// What the interpreter reports of a kernel, each with the places in the source.
// RUN: split-file --leading-lines %s %t
// RUN: for part in %t/*.mlir; do fails 1 rappel eval $part --arg 0 | FileCheck $part; done

//--- two_writes.mlir
// CHECK: error: data race: this writes offset 0 of argument 0, which work item 0 of workgroup 0 wrote
// CHECK: in work item 1 of workgroup 0
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    memref.store %one, %data[%c0] : memref<128xi32>
    gpu.return
  }
}

//--- missing_barrier.mlir
// CHECK: error: data race: this reads offset 4 of the workgroup memory `kernel_shared`, which work item 1 of workgroup 0 wrote
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) workgroup(%tile: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %other = arith.xori %id, %c1 : index
    // CHECK-NEXT: .mlir:[[@LINE+4]]:
    // CHECK: {{^}}[[@LINE+2]] │ memref.store
    // CHECK-NEXT: that access is here
    memref.store %one, %tile[%id] : memref<128xi32, 3>
    %x = memref.load %tile[%other] : memref<128xi32, 3>
    gpu.return
  }
}

//--- write_after_read.mlir
// CHECK: error: data race: this writes offset 0 of argument 0, which work item 127 of workgroup 0 read
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %is_first = arith.cmpi eq, %id, %c0 : index
    %x = memref.load %data[%c0] : memref<128xi32>
    scf.if %is_first {
      memref.store %one, %data[%c0] : memref<128xi32>
    }
    gpu.return
  }
}

//--- barrier_between_workgroups.mlir
// CHECK: error: data race: this reads offset 0 of argument 0, which work item 0 of workgroup 0 wrote
// CHECK: in work item 0 of workgroup 1
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %x = memref.load %data[%id] : memref<128xi32>
    gpu.barrier
    memref.store %one, %data[%id] : memref<128xi32>
    gpu.barrier
    gpu.return
  }
}

//--- atomic_and_plain.mlir
// CHECK: error: data race: this reads offset 0 of argument 0, which work item {{.*}} wrote
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    memref.atomic_rmw addi %one, %data[%c0] : (i32, memref<128xi32>) -> i32
    %x = memref.load %data[%c0] : memref<128xi32>
    gpu.return
  }
}

//--- narrow_scope.mlir
// CHECK: error: data race: {{.*}} of workgroup 0 wrote, outside the scope of the atomics
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    memref.atomic_rmw addi %one, %data[%c0] {rappel.scope = "workgroup"} : (i32, memref<128xi32>) -> i32
    gpu.return
  }
}

//--- relaxed_orders_nothing.mlir
// CHECK: error: data race: this writes offset 4 of argument 0, which work item 0 of workgroup 0 wrote
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    memref.atomic_rmw addi %one, %data[%c0] {rappel.ordering = "relaxed"} : (i32, memref<128xi32>) -> i32
    memref.store %one, %data[%c1] : memref<128xi32>
    memref.atomic_rmw addi %one, %data[%c0] : (i32, memref<128xi32>) -> i32
    gpu.return
  }
}

//--- write_after_release.mlir
// CHECK: error: data race: this writes offset 4 of argument 0, which work item 0 of workgroup 0 wrote
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    memref.atomic_rmw addi %one, %data[%c0] : (i32, memref<128xi32>) -> i32
    memref.store %one, %data[%c1] : memref<128xi32>
    gpu.return
  }
}

//--- barrier_for_one.mlir
// CHECK: error: divergent barrier: work item 0 waits here for work item 1
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = gpu.thread_id x
    %is_first = arith.cmpi eq, %id, %c0 : index
    scf.if %is_first {
      // CHECK-NEXT: .mlir:[[@LINE+2]]:
      // CHECK: that one has ended
      gpu.barrier
    }
    gpu.return
  }
}

//--- two_barriers.mlir
// CHECK: error: divergent barrier: work item 0 waits here for work item 1
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %id = gpu.thread_id x
    %is_first = arith.cmpi eq, %id, %c0 : index
    scf.if %is_first {
      gpu.barrier
    } else {
      // CHECK: {{^ *}}[[@LINE+2]] │ gpu.barrier
      // CHECK-NEXT: that one waits here
      gpu.barrier
    }
    gpu.return
  }
}

//--- barrier_in_other_rounds.mlir
// CHECK: error: divergent barrier
// CHECK: that one is here in another round or call
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %id = gpu.thread_id x
    %count = gpu.block_dim x
    scf.for %round = %c0 to %count step %c1 {
      %is_own = arith.cmpi eq, %round, %id : index
      scf.if %is_own {
        gpu.barrier
      }
    }
    gpu.return
  }
}

//--- unwritten_workgroup_memory.mlir
// CHECK: error: in `arg0[1]`: poison is used as an output
// CHECK: memory that nothing has written
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) workgroup(%tile: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %group = gpu.block_id x
    memref.store %one, %tile[%group] : memref<128xi32, 3>
    %x = memref.load %tile[%c0] : memref<128xi32, 3>
    memref.store %x, %data[%group] : memref<128xi32>
    gpu.return
  }
}

//--- inactive_lane.mlir
// CHECK: error: in `arg0[0]`: poison is used as an output
// CHECK: it comes from this `core.read_lane`
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %is_first = arith.cmpi eq, %id, %c0 : index
    %width = arith.constant 4 : i32
    scf.if %is_first {
      %x:2 = gpu.shuffle xor %one, %one, %width : i32
      memref.store %x#0, %data[%c0] : memref<128xi32>
    }
    gpu.return
  }
}

//--- beyond_workgroup_memory.mlir
// CHECK: error: out of bounds: a write of 4 bytes at offset 512 of the workgroup memory
// CHECK: in work item 128
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) workgroup(%tile: memref<128xi32, 3>) kernel
      attributes {known_block_size = array<i32: 129, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    memref.store %one, %tile[%id] : memref<128xi32, 3>
    gpu.return
  }
}

//--- broken_bound.mlir
// CHECK: error: this id is 2, but was promised to be less than 2
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = gpu.thread_id x upper_bound 2
    gpu.return
  }
}
