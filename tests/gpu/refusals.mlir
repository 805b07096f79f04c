// What a kernel may not do, on every GPU target or on the one that a part's name starts with.
// RUN: split-file --leading-lines %s %t
// RUN: for part in %t/*.mlir; do name=${part##*/}; target=${name%%%%-*}; \
// RUN:   fails 1 rappel compile $part --target ${target/any/vulkan} | FileCheck $part; done

//--- any-recursion.mlir
// CHECK: error: cannot inline this call: `even` is recursive
// CHECK: recursion is not allowed
gpu.module @kernels {
  func.func @even() {
    func.call @odd() : () -> ()
    return
  }
  func.func @odd() {
    func.call @even() : () -> ()
    return
  }
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    func.call @even() : () -> ()
    gpu.return
  }
}

//--- any-declared.mlir
// CHECK: error: cannot inline this call: `elsewhere` is not defined here
gpu.module @kernels {
  func.func private @elsewhere()
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    func.call @elsewhere() : () -> ()
    gpu.return
  }
}

//--- any-heap.mlir
// CHECK: error: cannot lower `memref.alloc`: it needs `malloc`, and a kernel has no C library
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = memref.alloc() : memref<4xi32>
    gpu.return
  }
}

//--- any-dynamic_workgroup_memory.mlir
// CHECK: error: cannot lower `memref.alloc`: workgroup memory needs a static size
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = memref.alloc(%id) : memref<?xi32, 3>
    gpu.return
  }
}

//--- any-wrong_space.mlir
// CHECK: error: cannot lower `memref.alloca`: it makes private memory
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = memref.alloca() : memref<4xi32, 1>
    gpu.return
  }
}

//--- any-unknown_space.mlir
// CHECK: error: cannot lower `gpu.func`: the memory space `42` is not supported
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32, 42>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

//--- any-shared_argument.mlir
// CHECK: error: cannot lower `gpu.func`: the host cannot pass workgroup or private memory
gpu.module @kernels {
  gpu.func @kernel(%data: memref<4xi32, 3>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

//--- any-unranked.mlir
// CHECK: error: cannot lower `gpu.func`: a kernel has no unranked memrefs
gpu.module @kernels {
  gpu.func @kernel(%data: memref<*xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

//--- any-large_workgroup.mlir
// CHECK: error: cannot lower `gpu.func`: a workgroup has 1 to 1024 work items, not 1025
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 1025, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

//--- any-initialized.mlir
// CHECK: error: cannot lower `memref.global`: workgroup memory has no initial value
gpu.module @kernels {
  memref.global @tile : memref<4xi32, 3> = dense<1>
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = memref.get_global @tile : memref<4xi32, 3>
    gpu.return
  }
}

//--- any-cluster_id.mlir
// CHECK: error: cannot lower `gpu.cluster_id`: the op is not supported
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = gpu.cluster_id x
    gpu.return
  }
}

//--- any-scope.mlir
// CHECK: error: cannot lower `memref.load`: `rappel.scope` must be a string: work_item, subgroup
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = memref.load %data[%id] {rappel.scope = "galaxy"} : memref<128xi32>
    gpu.return
  }
}

//--- any-releasing_load.mlir
// CHECK: error: cannot lower `memref.load`: a load cannot release
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = memref.load %data[%id] {rappel.ordering = "release"} : memref<128xi32>
    gpu.return
  }
}

//--- vulkan-printf.mlir
// CHECK: error: the target cannot compute `core.printf`
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    gpu.printf "hello"
    gpu.return
  }
}

//--- opencl-partial_shuffle.mlir
// CHECK: error: only some work items may reach this exchange between lanes
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %id = gpu.thread_id x
    %is_first = arith.cmpi eq, %id, %c0 : index
    scf.if %is_first {
      // CHECK-NEXT: .mlir:[[@LINE+2]]:
      // CHECK: the target has no shuffles
      %x:2 = gpu.shuffle xor %one, %one, %one : i32
    }
    gpu.return
  }
}

//--- gfx1100-wide_cluster.mlir
// CHECK: error: cannot lower `gpu.subgroup_reduce`: a cluster must lie within a subgroup of 32 lanes
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %one = arith.constant 1 : i32
    // CHECK-NEXT: .mlir:[[@LINE+1]]:
    %x = gpu.subgroup_reduce add %one cluster(size = 16, stride = 4) : (i32) -> i32
    gpu.return
  }
}

//--- neon-kernel.mlir
// CHECK: error: cannot lower `gpu.func`: the target runs no kernels
gpu.module @kernels {
  gpu.func @kernel(%data: memref<128xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

//--- any-no_kernel.mlir
// CHECK: error: the module has no kernel
// CHECK: a public `func.func` with `known_block_size`
func.func @host() {
  return
}

//--- any-result.mlir
// CHECK: error: cannot lower `func.func`: a kernel has no results
func.func @kernel(%x: i32) -> i32 attributes {known_block_size = array<i32: 1, 1, 1>} {
  return %x : i32
}

//--- any-called_kernel.mlir
// CHECK: error: cannot lower `func.call`: a kernel cannot be called
func.func @kernel() attributes {known_block_size = array<i32: 1, 1, 1>} {
  func.call @kernel() : () -> ()
  return
}
