// One idiom in several spellings and widths.
// RUN: rappel compile %s --target neon | FileCheck %s
// CALL: --entry all --seed 1
// CALL: --entry all --seed 2

// CHECK-LABEL: "sum_clamped_in_32_bits":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd v0.16b, v0.16b, v1.16b
// CHECK-NEXT: ret
func.func @sum_clamped_in_32_bits(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %most = arith.constant dense<255> : vector<16xi32>
  %x = arith.extui %a : vector<16xi8> to vector<16xi32>
  %y = arith.extui %b : vector<16xi8> to vector<16xi32>
  %sum = arith.addi %y, %x : vector<16xi32>
  %fits = arith.cmpi sle, %sum, %most : vector<16xi32>
  %clamped = arith.select %fits, %sum, %most : vector<16xi1>, vector<16xi32>
  %result = arith.trunci %clamped : vector<16xi32> to vector<16xi8>
  return %result : vector<16xi8>
}

// CHECK-LABEL: "sum_checked_for_wrapping":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd v0.16b, v0.16b, v1.16b
// CHECK-NEXT: ret
func.func @sum_checked_for_wrapping(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %most = arith.constant dense<255> : vector<16xi8>
  %sum, %wrapped = arith.addui_extended %a, %b : vector<16xi8>, vector<16xi1>
  %result = arith.select %wrapped, %most, %sum : vector<16xi1>, vector<16xi8>
  return %result : vector<16xi8>
}

// CHECK-LABEL: "signed_mean_in_64_bits":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: shadd v0.16b, v0.16b, v1.16b
// CHECK-NEXT: ret
func.func @signed_mean_in_64_bits(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %one = arith.constant dense<1> : vector<16xi64>
  %x = arith.extsi %a : vector<16xi8> to vector<16xi64>
  %y = arith.extsi %b : vector<16xi8> to vector<16xi64>
  %sum = arith.addi %x, %y : vector<16xi64>
  %half = arith.shrsi %sum, %one : vector<16xi64>
  %result = arith.trunci %half : vector<16xi64> to vector<16xi8>
  return %result : vector<16xi8>
}

// The clamp is one short, so this is no saturating add.
// CHECK-LABEL: "sum_clamped_too_low":
// CHECK: umin
func.func @sum_clamped_too_low(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %most = arith.constant dense<254> : vector<16xi16>
  %x = arith.extui %a : vector<16xi8> to vector<16xi16>
  %y = arith.extui %b : vector<16xi8> to vector<16xi16>
  %sum = arith.addi %x, %y : vector<16xi16>
  %clamped = arith.minui %sum, %most : vector<16xi16>
  %result = arith.trunci %clamped : vector<16xi16> to vector<16xi8>
  return %result : vector<16xi8>
}

// CHECK-LABEL: "all":
func.func @all(%in: memref<2xvector<16xi8>>, %out: memref<4xvector<16xi8>>) {
  %a = affine.load %in[0] : memref<2xvector<16xi8>>
  %b = affine.load %in[1] : memref<2xvector<16xi8>>
  %0 = call @sum_clamped_in_32_bits(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  %1 = call @sum_checked_for_wrapping(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  %2 = call @signed_mean_in_64_bits(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  %3 = call @sum_clamped_too_low(%a, %b) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
  affine.store %0, %out[0] : memref<4xvector<16xi8>>
  affine.store %1, %out[1] : memref<4xvector<16xi8>>
  affine.store %2, %out[2] : memref<4xvector<16xi8>>
  affine.store %3, %out[3] : memref<4xvector<16xi8>>
  return
}
