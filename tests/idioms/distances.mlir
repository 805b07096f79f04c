// Distances, magnitudes and extremes, in many spellings.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel eval %s --entry all --seed 1 --save %t.want
// RUN: rappel run %s --entry all --seed 1 --target neon --save %t.got
// RUN: diff -r %t.want %t.got

// CHECK-LABEL: "distance_by_max":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uabd{{ }}
// CHECK-NEXT: ret
func.func @distance_by_max(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi16>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi16>
  %2 = arith.subi %0, %1 : vector<16xi16>
  %3 = arith.subi %1, %0 : vector<16xi16>
  %4 = arith.maxsi %2, %3 : vector<16xi16>
  %5 = arith.trunci %4 : vector<16xi16> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "distance_by_sign":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sabd{{ }}
// CHECK-NEXT: ret
func.func @distance_by_sign(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extsi %b : vector<8xi16> to vector<8xi32>
  %2 = arith.subi %0, %1 : vector<8xi32>
  %3 = arith.constant dense<31> : vector<8xi32>
  %4 = arith.shrsi %2, %3 : vector<8xi32>
  %5 = arith.xori %2, %4 : vector<8xi32>
  %6 = arith.subi %5, %4 : vector<8xi32>
  %7 = arith.trunci %6 : vector<8xi32> to vector<8xi16>
  return %7 : vector<8xi16>
}

// CHECK-LABEL: "distance_by_compare":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uabd{{ }}
// CHECK-NEXT: ret
func.func @distance_by_compare(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.cmpi ugt, %a, %b : vector<4xi32>
  %1 = arith.subi %a, %b : vector<4xi32>
  %2 = arith.subi %b, %a : vector<4xi32>
  %3 = arith.select %0, %1, %2 : vector<4xi1>, vector<4xi32>
  return %3 : vector<4xi32>
}

// CHECK-LABEL: "distance_accumulated":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uabal{{ }}
// CHECK-NEXT: ret
func.func @distance_accumulated(%a: vector<8xi16>, %b: vector<8xi8>, %c: vector<8xi8>) -> vector<8xi16> {
  %0 = arith.extui %b : vector<8xi8> to vector<8xi32>
  %1 = arith.extui %c : vector<8xi8> to vector<8xi32>
  %2 = arith.subi %0, %1 : vector<8xi32>
  %3 = math.absi %2 : vector<8xi32>
  %4 = arith.trunci %3 : vector<8xi32> to vector<8xi16>
  %5 = arith.addi %a, %4 : vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "distance_total":
// CHECK: uabd
func.func @distance_total(%a: vector<16xi8>, %b: vector<16xi8>) -> i32 {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.subi %0, %1 : vector<16xi32>
  %3 = math.absi %2 : vector<16xi32>
  %4 = vector.reduction <add>, %3 : vector<16xi32> into i32
  return %4 : i32
}

// CHECK-LABEL: "squared_error":
// CHECK: udot
func.func @squared_error(%a: vector<16xi8>, %b: vector<16xi8>) -> i32 {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.subi %0, %1 : vector<16xi32>
  %3 = arith.muli %2, %2 : vector<16xi32>
  %4 = vector.reduction <add>, %3 : vector<16xi32> into i32
  return %4 : i32
}

// CHECK-LABEL: "max_by_compare":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: movi{{ }}
// CHECK-NEXT: smax{{ }}
// CHECK-NEXT: ret
func.func @max_by_compare(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<7> : vector<4xi32>
  %1 = arith.cmpi sge, %a, %0 : vector<4xi32>
  %2 = arith.select %1, %a, %0 : vector<4xi1>, vector<4xi32>
  return %2 : vector<4xi32>
}

// CHECK-LABEL: "magnitude_by_compare":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: abs{{ }}
// CHECK-NEXT: ret
func.func @magnitude_by_compare(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<-1> : vector<8xi16>
  %1 = arith.cmpi sgt, %a, %0 : vector<8xi16>
  %2 = arith.constant dense<0> : vector<8xi16>
  %3 = arith.subi %2, %a : vector<8xi16>
  %4 = arith.select %1, %a, %3 : vector<8xi1>, vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "float_distance":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: fabd{{ }}
// CHECK-NEXT: ret
func.func @float_distance(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %0 = arith.subf %a, %b : vector<4xf32>
  %1 = math.absf %0 : vector<4xf32>
  return %1 : vector<4xf32>
}

// CHECK-LABEL: "float_magnitudes":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: facgt{{ }}
// CHECK-NEXT: ret
func.func @float_magnitudes(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xi32> {
  %0 = math.absf %a : vector<4xf32>
  %1 = math.absf %b : vector<4xf32>
  %2 = arith.cmpf ogt, %0, %1 : vector<4xf32>
  %3 = arith.extsi %2 : vector<4xi1> to vector<4xi32>
  return %3 : vector<4xi32>
}

// CHECK-LABEL: "all":
func.func @all(%i8: memref<16x4x32xi8>,
               %i16: memref<16x4x32xi16>,
               %i32: memref<16x4x32xi32>,
               %f32: memref<16x4x32xf32>,
               %out_i8: memref<16x10x32xi8>,
               %out_i16: memref<16x10x32xi16>,
               %out_i32: memref<16x10x32xi32>,
               %out_f32: memref<16x10x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  scf.for %round = %c0 to %c16 step %c1 {
    %a_16xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %b_16xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %a_8xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %b_8xi16 = vector.load %i16[%round, %c1, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %a_4xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %b_4xi32 = vector.load %i32[%round, %c1, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %b_8xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %c_8xi8 = vector.load %i8[%round, %c2, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %a_4xf32 = vector.load %f32[%round, %c0, %c0] : memref<16x4x32xf32>, vector<4xf32>
    %b_4xf32 = vector.load %f32[%round, %c1, %c0] : memref<16x4x32xf32>, vector<4xf32>
    %distance_by_max = func.call @distance_by_max(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row0 = arith.constant 0 : index
    vector.store %distance_by_max, %out_i8[%round, %row0, %c0] : memref<16x10x32xi8>, vector<16xi8>
    %distance_by_sign = func.call @distance_by_sign(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row1 = arith.constant 1 : index
    vector.store %distance_by_sign, %out_i16[%round, %row1, %c0] : memref<16x10x32xi16>, vector<8xi16>
    %distance_by_compare = func.call @distance_by_compare(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row2 = arith.constant 2 : index
    vector.store %distance_by_compare, %out_i32[%round, %row2, %c0] : memref<16x10x32xi32>, vector<4xi32>
    %distance_accumulated = func.call @distance_accumulated(%a_8xi16, %b_8xi8, %c_8xi8) : (vector<8xi16>, vector<8xi8>, vector<8xi8>) -> vector<8xi16>
    %row3 = arith.constant 3 : index
    vector.store %distance_accumulated, %out_i16[%round, %row3, %c0] : memref<16x10x32xi16>, vector<8xi16>
    %distance_total = func.call @distance_total(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> i32
    %row4 = arith.constant 4 : index
    memref.store %distance_total, %out_i32[%round, %row4, %c0] : memref<16x10x32xi32>
    %squared_error = func.call @squared_error(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> i32
    %row5 = arith.constant 5 : index
    memref.store %squared_error, %out_i32[%round, %row5, %c0] : memref<16x10x32xi32>
    %max_by_compare = func.call @max_by_compare(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row6 = arith.constant 6 : index
    vector.store %max_by_compare, %out_i32[%round, %row6, %c0] : memref<16x10x32xi32>, vector<4xi32>
    %magnitude_by_compare = func.call @magnitude_by_compare(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row7 = arith.constant 7 : index
    vector.store %magnitude_by_compare, %out_i16[%round, %row7, %c0] : memref<16x10x32xi16>, vector<8xi16>
    %float_distance = func.call @float_distance(%a_4xf32, %b_4xf32) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %row8 = arith.constant 8 : index
    vector.store %float_distance, %out_f32[%round, %row8, %c0] : memref<16x10x32xf32>, vector<4xf32>
    %float_magnitudes = func.call @float_magnitudes(%a_4xf32, %b_4xf32) : (vector<4xf32>, vector<4xf32>) -> vector<4xi32>
    %row9 = arith.constant 9 : index
    vector.store %float_magnitudes, %out_i32[%round, %row9, %c0] : memref<16x10x32xi32>, vector<4xi32>
  }
  return
}
