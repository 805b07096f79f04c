// An unwinder gets through frames of every shape, and finds the registers that each has saved.
// RUN: rappel compile %s --target neon -o %t.o
// RUN: aarch64-linux-gnu-gcc -static -O2 -fexceptions %S/inputs/unwinding.c %t.o -o %t
// RUN: qemu-aarch64 %t

func.func private @leave(memref<4xi64>, i64) -> i64

// The call lies after an epilogue, and keeps values in saved registers of both classes.
func.func @early_return(%buffer: memref<4xi64>, %n: i64, %x: f64) -> i64 attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %done = arith.cmpi eq, %n, %zero : i64
  cf.cond_br %done, ^done, ^more
^done:
  return %zero : i64
^more:
  %square = arith.muli %n, %n : i64
  %given = call @leave(%buffer, %n) : (memref<4xi64>, i64) -> i64
  %whole = arith.fptosi %x : f64 to i64
  %first = arith.addi %given, %square : i64
  %second = arith.muli %first, %n : i64
  %third = arith.addi %second, %whole : i64
  return %third : i64
}

func.func @huge(%n: i64, %x: f64) -> i64 attributes {no_inline} {
  %memory = memref.alloca() {alignment = 256} : memref<40000xi64>
  %buffer = memref.reinterpret_cast %memory to offset: [0], sizes: [4], strides: [1] : memref<40000xi64> to memref<4xi64>
  %given = call @early_return(%buffer, %n, %x) : (memref<4xi64>, i64, f64) -> i64
  %sum = arith.addi %given, %n : i64
  return %sum : i64
}

func.func @dynamic(%n: i64) -> i64 {
  %size = arith.index_cast %n : i64 to index
  %memory = memref.alloca(%size) : memref<?xi64>
  %buffer = memref.reinterpret_cast %memory to offset: [0], sizes: [4], strides: [1] : memref<?xi64> to memref<4xi64>
  %zero = arith.constant 0 : i64
  %first = call @leave(%buffer, %zero) : (memref<4xi64>, i64) -> i64
  %x = arith.sitofp %n : i64 to f64
  %given = call @huge(%n, %x) : (i64, f64) -> i64
  %sum = arith.addi %given, %first : i64
  return %sum : i64
}
