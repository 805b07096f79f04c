// RUN: rappel compile %s --target vulkan -o %t.spv --reflect %t.json
// RUN: spirv-val --target-env vulkan1.1 %t.spv
// RUN: tr -d ' \n' < %t.json | FileCheck %s --check-prefix VULKAN
// VULKAN:      {"version":1,"target":"vulkan","capabilities":["SignedZeroInfNanPreserve","Shader",
// VULKAN-SAME: {"name":"scale","local_size":[64,1,1],"grid_size":null,"workgroup_bytes":0,
// VULKAN-SAME: "bindings":[{"set":0,"binding":1,"argument":1,"type":"f32","holds":"buffer","shape":[null]}],
// VULKAN-SAME: "push_constant_bytes":32,"push_constants":[
// VULKAN-SAME: {"offset":0,"bytes":4,"argument":0,"type":"f32","holds":"value"},
// VULKAN-SAME: {"offset":8,"bytes":8,"argument":1,"type":"i64","holds":"offset"},
// VULKAN-SAME: {"offset":16,"bytes":8,"argument":1,"type":"i64","holds":"size","dimension":0},
// VULKAN-SAME: {"offset":24,"bytes":8,"argument":1,"type":"i64","holds":"stride","dimension":0}]},
// VULKAN-SAME: {"name":"mirror","local_size":[8,1,1],"grid_size":[1,1,1],"workgroup_bytes":64,

// RUN: rappel compile %s --target opencl -o %t.spv --reflect - | tr -d ' \n' | FileCheck %s --check-prefix OPENCL
// OPENCL:      "name":"mirror"
// OPENCL-SAME: "arguments":[{"bytes":8,"argument":0,"type":"i64","holds":"buffer","shape":[8]},
// OPENCL-SAME: {"bytes":8,"argument":1,"type":"i64","holds":"value","from_byte":0},
// OPENCL-SAME: {"bytes":8,"argument":1,"type":"i64","holds":"value","from_byte":8}]}]}

// A value in two parts arrives whole, and the other kernel is no hindrance.
// RUN: for target in vulkan opencl; do \
// RUN:   rappel run %s --target $target --entry mirror --arg '[0, 1, 2, 3, 4, 5, 6, 7]' --arg 0x0a0000000000000001 \
// RUN:     | FileCheck %s --check-prefix MIRROR; \
// RUN: done
// MIRROR: arg0: 8xi64 = [17, 16, 15, 14, 13, 12, 11, 10]

// RUN: fails 2 rappel compile examples/average.mlir --target neon --reflect %t.json | FileCheck %s --check-prefix NEON
// NEON: error: `--reflect` needs a target that runs kernels

!shared = memref<8xi64, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @scale(%by: f32, %data: memref<?xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %at = gpu.global_id x
    %old = memref.load %data[%at] : memref<?xf32>
    %new = arith.mulf %old, %by : f32
    memref.store %new, %data[%at] : memref<?xf32>
    gpu.return
  }

  gpu.func @mirror(%data: memref<8xi64>, %wide: i128) workgroup(%shared: !shared) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %at = gpu.thread_id x
    %own = memref.load %data[%at] : memref<8xi64>
    memref.store %own, %shared[%at] : !shared
    gpu.barrier
    %last = arith.constant 7 : index
    %across = arith.subi %last, %at : index
    %other = memref.load %shared[%across] : !shared
    %bits = arith.constant 64 : i128
    %shifted = arith.shrui %wide, %bits : i128
    %high = arith.trunci %shifted : i128 to i64
    %sum = arith.addi %other, %high : i64
    memref.store %sum, %data[%at] : memref<8xi64>
    gpu.return
  }
}
