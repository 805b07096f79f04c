// What is refused is named, at its own line.
// RUN: split-file --leading-lines %s %t
// RUN: for case in %t/*; do fails 1 rappel eval $case; done | FileCheck %s

//--- 00.mlir
// CHECK: error: cannot lower `arith.constant`: the type `vector<[4]xi32>` is not supported
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f() {
  %v = arith.constant dense<0> : vector<[4]xi32>
  return
}

//--- 01.mlir
// CHECK: error: cannot lower `vector.vscale`: the op is not supported
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f() {
  %n = vector.vscale
  return
}

//--- 02.mlir
// CHECK: error: cannot lower `arith.extf`: the type `f80` is not supported
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: f32) {
  %v = arith.extf %a : f32 to f80
  return
}

//--- 03.mlir
// CHECK: error: cannot lower `func.func`: the type `f8E5M2` is not supported
// CHECK-NEXT: .mlir:[[@LINE+1]]:
func.func private @f(memref<4xf8E5M2>)

//--- 04.mlir
// CHECK: error: cannot lower `arith.extsi`: `i129` is not supported: integers have 1 to 128 bits
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: i8) {
  %v = arith.extsi %a : i8 to i129
  return
}

//--- 05.mlir
// CHECK: error: cannot lower `vector.broadcast`: `vector<129x128xi8>` is not supported: vectors have at most 16384 lanes
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: i8) {
  %v = vector.broadcast %a : i8 to vector<129x128xi8>
  return
}

//--- 06.mlir
// CHECK: error: cannot lower `emitc.add`: the dialect `emitc` is neither imported from upstream nor described
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: i8) {
  %v = emitc.add %a, %a : (i8, i8) -> i8
  return
}

//--- 07.mlir
// CHECK: error: cannot lower `core.plus`: `core` has no such op
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: i8) {
  %v = "core.plus"(%a, %a) : (i8, i8) -> i8
  return
}

//--- 08.mlir
// CHECK: error: `core.add` has no form (i8, i8) -> (i16)
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: i8) {
  %v = "core.add"(%a, %a) : (i8, i8) -> i16
  return
}

//--- 09.mlir
// CHECK: error: `core.extract` needs an integer as its attribute `lane`
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: vector<4xi8>) {
  %v = "core.extract"(%a) : (vector<4xi8>) -> i8
  return
}

//--- 10.mlir
// CHECK: error: cannot lower `func.func`: the layout of {{.*}} is not strided
// CHECK-NEXT: .mlir:[[@LINE+1]]:
func.func private @f(memref<8xi8, affine_map<(i) -> (i floordiv 4, i mod 4)>>)

//--- 11.mlir
// CHECK: error: cannot lower `memref.global`: the data of its initial value is missing
// CHECK-NEXT: .mlir:[[@LINE+1]]:
memref.global constant @g : memref<4xi32> = dense_resource<__elided__>

//--- 12.mlir
// CHECK: error: cannot lower `memref.global`: a global that is not all zeros has at most
// CHECK-NEXT: .mlir:[[@LINE+1]]:
memref.global constant @g : memref<4000000000xi8> = dense<1>

//--- 13.mlir
// CHECK: error: cannot lower `memref.alloca`: the stack holds at most
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f() {
  %m = memref.alloca() : memref<4000000000xi8>
  return
}

//--- 14.mlir
// CHECK: error: cannot lower `memref.alloc`: it needs the C library's `malloc`, and this module has its own
// CHECK-NEXT: .mlir:[[@LINE+3]]:
memref.global @malloc : memref<i8> = dense<0>
func.func @f() {
  %m = memref.alloc() : memref<4xi8>
  return
}

//--- 15.mlir
// CHECK: error: cannot lower `linalg.softmax`
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: memref<4xf32>) {
  linalg.softmax dimension(0) ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

//--- 16.mlir
// CHECK: error: cannot lower `tensor.bitcast`
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: tensor<4xi32>) -> tensor<4xf32> {
  %b = tensor.bitcast %a : tensor<4xi32> to tensor<4xf32>
  return %b : tensor<4xf32>
}

//--- 17.mlir
// CHECK: error: modulo by non-positive value is not supported
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f(%a: index) -> index {
  %b = affine.apply affine_map<(i) -> (i mod 0)>(%a)
  return %b : index
}

//--- 18.mlir
// CHECK: error: cannot lower `gpu.binary`: a module may hold only
// CHECK-NEXT: .mlir:[[@LINE+1]]:
gpu.binary @m [#gpu.object<#rocdl.target, "">]

//--- 19.mlir
// CHECK: error: use of undeclared SSA value name
// CHECK-NEXT: .mlir:[[@LINE+2]]:
func.func @f() -> i8 {
  return %missing : i8
}

//--- 20.mlir
// CHECK: error: cannot lower `affine.load`: its index lies outside the global
// CHECK-NEXT: .mlir:[[@LINE+5]]:
memref.global constant @table : memref<2xi8> = dense<[1, 2]>
func.func @f() -> i8 {
  %table = memref.get_global @table : memref<2xi8>
  %any = memref.cast %table : memref<2xi8> to memref<?xi8>
  %x = affine.load %any[-1] : memref<?xi8>
  return %x : i8
}
