// In SPIR-V a pointer has the type of what it is used for, and inline assembly needs its extension.
// RUN: clang --target=spir64 -O1 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: rappel compile %t.ll --target opencl | FileCheck %s
// RUN: rappel compile %t.ll --target opencl -o %t.spv
// RUN: clang --target=spir64 -O1 -DASSEMBLY -S -emit-llvm %s -o %t.ll
// RUN: fails 1 rappel compile %t.ll --target opencl | FileCheck %s --check-prefix OFF
// RUN: rappel compile %t.ll --target opencl --features=+AsmINTEL | FileCheck %s --check-prefix ON

__attribute__((noinline)) static global float *later(global float *a, global float *b, int which) { return which ? a + 3 : b; }

// CHECK-LABEL: %agree = OpFunction
// CHECK-NEXT: OpFunctionParameter %f32_CrossWorkgroup
// CHECK-NEXT: OpFunctionParameter %f32_CrossWorkgroup
// CHECK-NOT: OpBitcast
// CHECK: OpFunctionEnd
kernel void agree(global float *a, global float *b, int count) {
  global float *p = later(a, b, count & 1);
  for (int i = 0; i < count; i++, p += 2) *p += b[get_global_id(0)];
}

// CHECK-LABEL: %disagree = OpFunction
// CHECK-NEXT: OpFunctionParameter %i32_CrossWorkgroup
// CHECK-NOT: OpBitcast
// CHECK: OpBitcast %i16_CrossWorkgroup
// CHECK-NOT: OpBitcast
// CHECK: OpFunctionEnd
kernel void disagree(global int *words, long a, long b) {
  words[a] = words[b] + *(global short *)(words + a + b);
#ifdef ASSEMBLY
  // OFF: error: this needs the feature `AsmINTEL`, which is off
  // ON: OpExtension "SPV_INTEL_inline_assembly"
  // ON: OpAsmINTEL {{.*}} "mov $0, $1" "=r,r"
  // ON: OpAsmCallINTEL
  __asm__("mov %0, %1" : "=r"(words[0]) : "r"(words[1]));
#endif
}
