// What `run` says when a driver is missing, lacks something, or does not come back.
// RUN: mkdir -p %t/empty %t/tools

// RUN: export RAPPEL_DRIVERS=%t/empty; \
// RUN: fails 1 rappel run %s --target vulkan --entry plain --device software | FileCheck %s --check-prefix SOFTWARE
// SOFTWARE: error: no software driver is installed. `scripts/drivers`

// RUN: export RAPPEL_DRIVERS=%t/empty RAPPEL_DEVICE= VK_ICD_FILENAMES=%t/none VK_DRIVER_FILES=%t/none OCL_ICD_VENDORS=%t/empty; \
// RUN: for target in vulkan opencl; do fails 1 rappel run %s --target $target --entry plain; done \
// RUN:   | FileCheck %s --check-prefix NONE
// NONE: error: no Vulkan device runs SPIR-V kernels here. Install your GPU's driver. `scripts/drivers`
// NONE: error: no OpenCL device runs SPIR-V kernels here.

// RUN: fails 2 rappel run %s --target vulkan --entry plain --device abacus | FileCheck %s --check-prefix NAME
// NAME: error: no Vulkan device has `abacus` in its name, only {{.*}}`llvmpipe

// RUN: fails 1 rappel run %s --target opencl --features +Float16 --entry half --device software \
// RUN:   | FileCheck %s --check-prefix CAPABILITY
// CAPABILITY: note: running on {{.*}}PoCL{{.*}}, which is no GPU
// CAPABILITY: error: the kernel needs `Float16`, which the device lacks

// RUN: fails 1 rappel run %s --target vulkan --entry roomy --device software | FileCheck %s --check-prefix LIMIT
// LIMIT: error: the launch needs 49152 bytes of workgroup memory, but the device allows 32768

// RUN: fails 1 rappel run %s --target opencl --entry endless --device software --timeout 1 | FileCheck %s --check-prefix HANG
// HANG: error: the kernel did not end in 1 s

// RUN: fails 1 rappel run %s --target opencl --entry stray --device software --arg 0 --arg 0x100000000000000 \
// RUN:   | FileCheck %s --check-prefix CRASH
// CRASH: error: the driver crashed

// RUN: printf '#!/bin/sh\necho "$1 $2" >&2; exit 1' > %t/tools/spirv-val && chmod +x %t/tools/spirv-val
// RUN: PATH=%t/tools:$PATH fails 1 rappel run %s --target vulkan --entry plain | FileCheck %s --check-prefix INVALID
// INVALID:      error: `spirv-val` failed
// INVALID-NEXT: --target-env vulkan1.1

// RUN: program=$(which rappel); PATH=%t/empty $program run %s --target vulkan --entry plain --arg 3 \
// RUN:   | FileCheck %s --check-prefix UNCHECKED
// UNCHECKED: arg0: i32 = 9

!shared = memref<12288xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @plain(%data: memref<i32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = memref.load %data[] : memref<i32>
    %square = arith.muli %x, %x : i32
    memref.store %square, %data[] : memref<i32>
    gpu.return
  }

  gpu.func @half(%data: memref<f16>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %x = memref.load %data[] : memref<f16>
    %square = arith.mulf %x, %x : f16
    memref.store %square, %data[] : memref<f16>
    gpu.return
  }

  gpu.func @roomy(%value: i32, %at: index) workgroup(%shared: !shared) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    memref.store %value, %shared[%at] : !shared
    gpu.return
  }

  gpu.func @endless(%data: memref<i32>, %step: i32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    cf.br ^again
  ^again:
    %old = memref.atomic_rmw addi %step, %data[] : (i32, memref<i32>) -> i32
    cf.br ^again
  }

  gpu.func @stray(%data: memref<4xi32>, %at: index) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %one = arith.constant 1 : i32
    memref.store %one, %data[%at] : memref<4xi32>
    gpu.return
  }
}
