// The text has the source's names, and assembles to the module that `.spv` holds.
// RUN: for target in vulkan opencl; do \
// RUN:   rappel compile %s --target $target -o %t.spvasm && rappel compile %s --target $target -o %t.spv && \
// RUN:   spirv-as --target-env spv1.3 %t.spvasm -o %t.again && \
// RUN:   spirv-dis --no-header %t.spv | sed -E 's/(%%|_)[0-9]+\b/\1/g' > %t.direct && \
// RUN:   spirv-dis --no-header %t.again | sed -E 's/(%%|_)[0-9]+\b/\1/g' | diff -w - %t.direct || exit 1; \
// RUN: done
// RUN: rappel compile %s --target vulkan | FileCheck %s
// RUN: fails 2 rappel compile %s --target vulkan -o %t.o | FileCheck %s --check-prefix FORM

// CHECK:     OpEntryPoint GLCompute %{{.*}} "scale \"all\""
// CHECK:     OpEntryPoint GLCompute %fill "fill"
// CHECK:     OpExecutionMode %{{.*}} LocalSize 8 2 1
// CHECK-DAG: OpName %data "data"
// CHECK-DAG: OpMemberName %{{.*}} 0 "factor"
// CHECK-DAG: OpName %chosen_name "chosen name"
// CHECK-DAG: OpDecorate %data Binding 1
// CHECK-DAG: OpDecorate %{{.*}} NoContraction
// FORM: `vulkan` writes `.spv` or `.spvasm`, not `.o`

gpu.module @kernels {
  gpu.func @"scale \"all\""(%factor: f32, %data: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 8, 2, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<8xf32>
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %data[%i] : memref<8xf32>
    gpu.return
  }

  gpu.func @fill(%halves: memref<4xf16> loc("chosen name"), %f32: memref<4xf32>, %0: memref<4xf64>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : index
    %a = arith.constant dense<[0x7e01, 0x0001, 0xfc00, 0.1]> : vector<4xf16>
    %b = arith.constant dense<[0xffc00123, 0x00000003, -0.0, 1.0e30]> : vector<4xf32>
    %c = arith.constant dense<[0x7ff0000000000000, 0x8000000000000001, 0.1, 1.0e-300]> : vector<4xf64>
    vector.store %a, %halves[%zero] : memref<4xf16>, vector<4xf16>
    vector.store %b, %f32[%zero] : memref<4xf32>, vector<4xf32>
    vector.store %c, %0[%zero] : memref<4xf64>, vector<4xf64>
    gpu.return
  }
}
