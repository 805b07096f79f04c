// A module declares the capabilities and extensions that it uses, and no others.
// RUN: declared() { \
// RUN:   sed "s/^!t = .*/!t = $1/" %s | rappel compile - --target "${@:2}" \
// RUN:     | sed -En 's/^ *Op(Capability|Extension) "?(\w+)"?/\2/p' | LC_ALL=C sort | xargs echo "$*:"; \
// RUN: }; \
// RUN: (declared i32 vulkan; declared i8 vulkan; declared i16 vulkan; declared i64 vulkan; \
// RUN:  declared i8 vulkan --features=-StorageBuffer8BitAccess; declared i8 vulkan --features=-Int8,-Int16; \
// RUN:  declared i64 vulkan --features=-Int64; declared 'vector<8xi32>' vulkan; \
// RUN:  declared i32 opencl; declared 'vector<8xi16>' opencl; declared 'vector<8xi16>' opencl --features=-Vector16 \
// RUN: ) | FileCheck %s --match-full-lines

// CHECK: i32 vulkan: Shader
// CHECK: i8 vulkan: Int8 SPV_KHR_8bit_storage Shader StorageBuffer8BitAccess
// CHECK: i16 vulkan: Int16 Shader StorageBuffer16BitAccess
// CHECK: i64 vulkan: Int64 Shader
// CHECK: i8 vulkan --features=-StorageBuffer8BitAccess: Int8 Shader
// CHECK: i8 vulkan --features=-Int8,-Int16: Shader
// CHECK: i64 vulkan --features=-Int64: Shader
// CHECK: vector<8xi32> vulkan: Shader
// CHECK: i32 opencl: Addresses Int64 Int8 Kernel
// CHECK: vector<8xi16> opencl: Addresses Int16 Int64 Int8 Kernel Vector16
// CHECK: vector<8xi16> opencl --features=-Vector16: Addresses Int16 Int64 Int8 Kernel

!t = i32

gpu.module @kernels {
  gpu.func @kernel(%data: memref<64x!t>, %unused: memref<4xf64>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<64x!t>
    %y = arith.muli %x, %x : !t
    memref.store %y, %data[%i] : memref<64x!t>
    gpu.return
  }
}
