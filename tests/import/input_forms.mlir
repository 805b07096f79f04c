// Bytecode, a byte order mark, CRLF and a missing final newline change nothing, and deep nesting is refused.
// RUN: rappel eval %s | FileCheck %s
// RUN: mlir-opt --emit-bytecode %s -o %t.mlirbc && rappel eval %t.mlirbc | FileCheck %s
// RUN: { printf '\xef\xbb\xbf'; sed 's/$/\r/' %s | head -c -2; } > %t.mlir && rappel eval %t.mlir | FileCheck %s
// RUN: head -c 100 %t.mlirbc > %t.short && fails 1 rappel eval %t.short | FileCheck %s --check-prefix=SHORT
// RUN: { echo -n 'module attributes {a.b = '; printf '[%%.0s' {1..5000}; } > %t.deep
// RUN: fails 1 rappel eval %t.deep | FileCheck %s --check-prefix=DEEP

// CHECK: -3
// SHORT: error:
// DEEP: the input is nested more than 1000 deep
func.func @kernel() -> i16 {
  %all = arith.constant dense_resource<weights> : vector<3xi16>
  %last = vector.extract %all[2] : i16 from vector<3xi16>
  return %last : i16
}
{-# dialect_resources: { builtin: { weights: "0x0200000001000200FDFF" } } #-}
