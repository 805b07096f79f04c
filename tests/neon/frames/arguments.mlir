// Calls with more arguments than registers, of mixed classes and sizes, from C and to C.
// RUN: rappel compile %s --target neon -o %t.o
// RUN: aarch64-linux-gnu-gcc -static -O2 %S/inputs/arguments.c %t.o -o %t
// RUN: qemu-aarch64 %t

func.func private @take_all(i8, f64, i128, i16, vector<4xi32>, i32, f32, i64, i128, i64, i8, f32, f64, vector<8xi8>, f64, f32,
                            f32, vector<4xi32>, i128, f64, i16, vector<8xi8>) -> i128

// Passes its arguments on with those of each type rotated, and keeps some across the call.
func.func @pass_on(%b0: i8, %d0: f64, %w0: i128, %h0: i16, %v0: vector<4xi32>, %i0: i32, %f0: f32, %l0: i64, %w1: i128,
                   %l1: i64, %b1: i8, %f1: f32, %d1: f64, %s0: vector<8xi8>, %d2: f64, %f2: f32, %f3: f32,
                   %v1: vector<4xi32>, %w2: i128, %d3: f64, %h1: i16, %s1: vector<8xi8>,
                   %vector: memref<4xi32>, %double: memref<f64>) -> i128 {
  %given = call @take_all(%b1, %d1, %w1, %h1, %v1, %i0, %f1, %l1, %w2, %l0, %b0, %f2, %d2, %s1, %d3, %f3, %f0, %v0, %w0, %d0, %h0, %s0)
      : (i8, f64, i128, i16, vector<4xi32>, i32, f32, i64, i128, i64, i8, f32, f64, vector<8xi8>, f64, f32,
         f32, vector<4xi32>, i128, f64, i16, vector<8xi8>) -> i128
  %c0 = arith.constant 0 : index
  %lanes = arith.subi %v0, %v1 : vector<4xi32>
  vector.store %lanes, %vector[%c0] : memref<4xi32>, vector<4xi32>
  %difference = arith.subf %d0, %d3 : f64
  memref.store %difference, %double[] : memref<f64>
  %sum = arith.addi %given, %w0 : i128
  return %sum : i128
}
