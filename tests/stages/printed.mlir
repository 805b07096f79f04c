// RUN: rappel compile %s --target neon --stop-after import -o %t.mlir && FileCheck %s < %t.mlir
// CHECK: module attributes {rappel.stage = "import", rappel.target = "neon", rappel.features = ["dotprod", "fullfp16"]}
// CHECK: func.func @scale(%0: !core.ptr<0>) attributes {rappel.source = (memref<4xf32>) -> ()}
// CHECK: "core.const"() {value = dense<[0.1, -0.0, 1.0e-40, 0x7FA00001]> : vector<4xf32>}
// CHECK: "core.fmul"({{.*}}) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32> loc([[PRODUCT:#loc[0-9]+]])
// CHECK: [[PRODUCT]] = loc("{{.*}}printed.mlir":[[#@LINE+5]]:
func.func @scale(%a: memref<4xf32>) {
  %zero = arith.constant 0 : index
  %factors = arith.constant dense<[0.1, -0.0, 1.0e-40, 0x7FA00001]> : vector<4xf32>
  %old = vector.load %a[%zero] : memref<4xf32>, vector<4xf32>
  %new = arith.mulf %old, %factors : vector<4xf32>
  vector.store %new, %a[%zero] : memref<4xf32>, vector<4xf32>
  return
}

// Reading and printing changes nothing, locations included, also through bytecode.
// RUN: rappel compile %t.mlir --stop-after import | cmp - %t.mlir
// RUN: rappel gen irdl neon -o %t.irdl
// RUN: mlir-opt --irdl-file=%t.irdl --mlir-print-debuginfo %t.mlir | rappel compile - --stop-after import | cmp - %t.mlir
// RUN: mlir-opt --allow-unregistered-dialect --emit-bytecode %t.mlir | rappel compile - --stop-after import | cmp - %t.mlir

// IRDL refuses types that the op does not have.
// RUN: sed 's/core.fmul/core.ptradd/' %t.mlir | fails 1 mlir-opt --irdl-file=%t.irdl | FileCheck %s --check-prefix IRDL
// IRDL: error: expected base type 'core.ptr'

// A printed stage needs no options, and refuses those that contradict it.
// RUN: rappel compile %s --target neon --features=-fullfp16 --stop-after select -o %t.mlir
// RUN: rappel compile %t.mlir | FileCheck %s --check-prefix RESUMED
// RESUMED: fmul v{{[0-9]+}}.4s
// RUN: fails 1 rappel compile %t.mlir --start-after legalize | FileCheck %s --check-prefix STAGE
// STAGE: error: the input was printed after `select`, not after `legalize`
// RUN: fails 1 rappel compile %t.mlir --target examples/riscv/riscv.tdl | FileCheck %s --check-prefix TARGET
// TARGET: error: the input is for the target `neon`, not for `riscv`
// RUN: fails 1 rappel compile %t.mlir --features +fullfp16 | FileCheck %s --check-prefix FEATURES
// FEATURES: error: the input was printed with other features
// RUN: fails 2 rappel compile %t.mlir --stop-after simplify | FileCheck %s --check-prefix BACKWARDS
// BACKWARDS: error: cannot stop after `simplify`: the input has passed `select`

// A fault that an edit made is shown in the edited text, not in the first source.
// RUN: sed 's/neon.fmul/neon.fmull/' %t.mlir | fails 1 rappel compile - | FileCheck %s --check-prefix EDITED
// EDITED: error: no loaded dialect has the op `neon.fmull
// EDITED-NEXT: <stdin>:
