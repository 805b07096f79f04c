// An index has 32 bits only while a view stays within the stated size of its buffer.
// RUN: rappel compile %s --target gfx942 --stop-after simplify | FileCheck %s
gpu.module @kernels {
  // CHECK-LABEL: @inside
  // CHECK: "core.zext"({{.*}}) : (i32) -> i64
  gpu.func @inside(%data: memref<16xi8>, %at: index) kernel {
    %view = memref.reinterpret_cast %data to offset: [0], sizes: [16], strides: [1] : memref<16xi8> to memref<16xi8>
    %zero = arith.constant 0 : i8
    memref.store %zero, %view[%at] : memref<16xi8>
    gpu.return
  }

  // CHECK-LABEL: @beyond
  // CHECK-NOT: i32)
  gpu.func @beyond(%data: memref<16xi8>, %at: index) kernel {
    %view = memref.reinterpret_cast %data to offset: [0], sizes: [8589934592], strides: [1]
      : memref<16xi8> to memref<8589934592xi8>
    %zero = arith.constant 0 : i8
    memref.store %zero, %view[%at] : memref<8589934592xi8>
    gpu.return
  }

  // CHECK-LABEL: @backward
  // CHECK-NOT: i32)
  gpu.func @backward(%data: memref<16xi8>, %at: index) kernel {
    %view = memref.reinterpret_cast %data to offset: [0], sizes: [16], strides: [-1]
      : memref<16xi8> to memref<16xi8, strided<[-1]>>
    %zero = arith.constant 0 : i8
    memref.store %zero, %view[%at] : memref<16xi8, strided<[-1]>>
    gpu.return
  }
}
