// What SPIR-V cannot express is refused where it stands.
// RUN: split-file --leading-lines %s %t
// RUN: fails 1 rappel compile %t/double.mlir --target vulkan --features=-Float64 | FileCheck %s --check-prefix DOUBLE
// RUN: fails 1 rappel compile %t/atomic.mlir --target opencl --features=-Int64Atomics | FileCheck %s --check-prefix ATOMIC
// RUN: fails 1 rappel compile %t/global.mlir --target vulkan | FileCheck %s --check-prefix GLOBAL
// RUN: fails 1 rappel compile %t/stack.mlir --target opencl | FileCheck %s --check-prefix STACK
// RUN: fails 1 rappel compile %t/trap.mlir --target vulkan | FileCheck %s --check-prefix TRAP
// RUN: fails 1 rappel compile %t/print.mlir --target vulkan | FileCheck %s --check-prefix PRINT
// RUN: fails 1 rappel compile %t/size.mlir --target vulkan | FileCheck %s --check-prefix SIZE
// RUN: fails 2 rappel compile %t/size.mlir --target vulkan --features +Kernel | FileCheck %s --check-prefix FIXED
// FIXED: `+Kernel` changes a feature that is fixed on `vulkan`

//--- double.mlir
gpu.module @kernels {
  gpu.func @kernel(%m: memref<f64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %m[] : memref<f64>
    // DOUBLE: cannot compute `core.fadd` from `f64, f64` to `f64` without the feature `Float64`
    // DOUBLE-NEXT: double.mlir:[[@LINE+1]]
    %y = arith.addf %x, %x : f64
    memref.store %y, %m[] : memref<f64>
    gpu.return
  }
}

//--- atomic.mlir
gpu.module @kernels {
  gpu.func @kernel(%m: memref<i64>, %x: i64) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // ATOMIC: without the feature `Int64Atomics`
    // ATOMIC-NEXT: atomic.mlir:[[@LINE+1]]
    %y = memref.atomic_rmw addi %x, %m[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}

//--- global.mlir
gpu.module @kernels {
  memref.global "private" @total : memref<i32> = dense<0>
  gpu.func @kernel(%x: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // GLOBAL: a global is a defined constant or workgroup memory, but `total` is not
    // GLOBAL-NEXT: global.mlir:[[@LINE+1]]
    %total = memref.get_global @total : memref<i32>
    memref.store %x, %total[] : memref<i32>
    gpu.return
  }
}

//--- stack.mlir
gpu.module @kernels {
  gpu.func @kernel(%n: index, %x: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // STACK: of a dynamic size
    // STACK-NEXT: stack.mlir:[[@LINE+1]]
    %m = memref.alloca(%n) : memref<?xi32>
    memref.store %x, %m[%n] : memref<?xi32>
    gpu.return
  }
}

//--- trap.mlir
gpu.module @kernels {
  gpu.func @kernel(%holds: i1) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // TRAP: SPIR-V has no way for a kernel to trap
    // TRAP-NEXT: trap.mlir:[[@LINE+1]]
    cf.assert %holds, "broken"
    gpu.return
  }
}

//--- print.mlir
gpu.module @kernels {
  gpu.func @kernel() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // PRINT: `core.printf`
    // PRINT-NEXT: print.mlir:[[@LINE+1]]
    gpu.printf "hello\n"
    gpu.return
  }
}

//--- size.mlir
gpu.module @kernels {
  // SIZE: this kernel needs `known_block_size`
  // SIZE-NEXT: size.mlir:[[@LINE+1]]
  gpu.func @kernel() kernel {
    gpu.return
  }
}
