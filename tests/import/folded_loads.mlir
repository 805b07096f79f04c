// A load outside a constant global compiles, although the passes for tensors would find its index and fold it.
// RUN: rappel compile %s --stop-after import | FileCheck %s

// CHECK: "core.load"
memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @f(%unused: tensor<4xi32>) -> i32 {
  %table = memref.get_global @table : memref<4xi32>
  %before = arith.constant -1 : index
  %x = affine.load %table[%before] : memref<4xi32>
  return %x : i32
}
