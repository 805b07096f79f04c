// The code links into a shared library with no relocation in its text, and its public symbols can be interposed.
// RUN: rappel compile %s --target neon -o %t.s
// RUN: aarch64-linux-gnu-gcc -shared -Wl,-z,text,--fatal-warnings %t.s -o %t.so
// RUN: llvm-readelf --program-headers %t.so | FileCheck %s
// RUN: aarch64-linux-gnu-gcc %S/inputs/shared_library.c %t.so -o %t
// RUN: qemu-aarch64 -L /usr/aarch64-linux-gnu %t

// CHECK: GNU_STACK {{.*}} RW {{ *}}0x

memref.global "private" constant @table : memref<4xi32> = dense<[3, 5, 7, 11]>
memref.global "private" @total : memref<4xi32> = dense<0>
memref.global @calls : memref<i32> = dense<40>
memref.global "private" @outside : memref<i32>

func.func private @scale(i32) -> i32

func.func @step(%at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %calls = memref.get_global @calls : memref<i32>
  %count = memref.load %calls[] : memref<i32>
  %next = arith.addi %count, %one : i32
  memref.store %next, %calls[] : memref<i32>

  %table = memref.get_global @table : memref<4xi32>
  %entry = memref.load %table[%at] : memref<4xi32>
  %scaled = call @scale(%entry) : (i32) -> i32
  %total = memref.get_global @total : memref<4xi32>
  %old = vector.load %total[%c0] : memref<4xi32>, vector<4xi32>
  %steps = arith.constant dense<[1000, 200000, 30, 4]> : vector<4xi32>
  %new = arith.addi %old, %steps : vector<4xi32>
  vector.store %new, %total[%c0] : memref<4xi32>, vector<4xi32>
  %lane = memref.load %total[%at] : memref<4xi32>

  %outside = memref.get_global @outside : memref<i32>
  %given = memref.load %outside[] : memref<i32>
  %partial = arith.addi %scaled, %lane : i32
  %sum = arith.addi %partial, %given : i32
  return %sum : i32
}
