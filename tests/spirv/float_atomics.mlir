// An atomic float add is one instruction with its capability, and a loop without. The sums are exact in any order.
// RUN: rappel run %s --target vulkan --features +AtomicFloat32AddEXT --arg 0.5 | FileCheck %s
// RUN: rappel run %s --target vulkan --arg 0.5 | FileCheck %s
// RUN: for target in vulkan opencl; do \
// RUN:   rappel compile %s --target $target --features +AtomicFloat32AddEXT -o %t.$target.spv && \
// RUN:   spirv-dis %t.$target.spv | FileCheck %s --check-prefix NATIVE --implicit-check-not CompareExchange && \
// RUN:   rappel compile %s --target $target | FileCheck %s --check-prefix LOOP --implicit-check-not FAddEXT || exit; \
// RUN: done
// PoCL lacks the extension, so the interpreter runs the instructions that were selected.
// RUN: rappel compile %s --target opencl --features +AtomicFloat32AddEXT --stop-after select | rappel eval - --arg 0.5 | FileCheck %s
// CHECK: arg0: f32 = 276.5
// NATIVE: OpExtension "SPV_EXT_shader_atomic_float_add"
// NATIVE: OpAtomicFAddEXT
// LOOP: OpAtomicCompareExchange
func.func @kernel(%total: memref<f32>)
    attributes {known_block_size = array<i32: 12, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
  %id = gpu.global_id x
  %number = arith.index_cast %id : index to i32
  %real = arith.sitofp %number : i32 to f32
  memref.atomic_rmw addf %real, %total[] : (f32, memref<f32>) -> f32
  return
}
