// Each part runs alone. One that fails is reported at its line in the whole file, and the others go on.
// RUN: fails 1 rappel opt %s --split-input-file --pipeline import | FileCheck %s
// CHECK:      split.mlir:[[@LINE+22]]:10
// CHECK:      func.func @same(%0: i8)
// CHECK:      {{^}}// -----
// CHECK-NEXT: {{^}}// -----
// CHECK:      func.func @same(%0: i32)
// CHECK:      error: 1 of 3 parts failed

// RUN: echo kept > %t.mlir
// RUN: fails 1 rappel opt %s --split-input-file --pipeline import -o %t.mlir
// RUN: test "$(cat %t.mlir)" = kept

// RUN: sed 's/%%missing/%%a/; s|^// --.*|// next|; s/$/\r/' %s \
// RUN:   | rappel opt - --split-input-file='// next' --target neon --pipeline select -o %t.mlir
// RUN: test "$(rappel opt %t.mlir --split-input-file --pipeline emit | grep -c '^.ret$')" = 3

func.func @same(%a: i8) -> i8 {
  return %a : i8
}

// -----

func.func @same(%a: i16) -> i16 {
  return %missing : i16
}

// -----

func.func @same(%a: i32) -> i32 {
  return %a : i32
}
