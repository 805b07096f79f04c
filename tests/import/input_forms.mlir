// Bytecode, a byte order mark, CRLF and a missing final newline change nothing.
// RUN: rappel eval %s | FileCheck %s
// RUN: mlir-opt --emit-bytecode %s -o %t.mlirbc && rappel eval %t.mlirbc | FileCheck %s
// RUN: { printf '\xef\xbb\xbf'; sed 's/$/\r/' %s | head -c -2; } > %t.mlir && rappel eval %t.mlir | FileCheck %s

// CHECK: -3
func.func @kernel() -> i16 {
  %all = arith.constant dense_resource<weights> : vector<3xi16>
  %last = vector.extract %all[2] : i16 from vector<3xi16>
  return %last : i16
}
{-# dialect_resources: { builtin: { weights: "0x0200000001000200FDFF" } } #-}
