// Regions are run as often as the meaning says, see the values around them, and nest.
// RUN: rappel gen irdl %S/inputs/flow.tdl -o %t.irdl.mlir
// RUN: mlir-opt --irdl-file=%t.irdl.mlir %s -o %t.mlir
// RUN: for input in %s %t.mlir; do \
// RUN:   rappel eval $input --dialect %S/inputs/flow.tdl --arg 4 --arg [1,2] --arg 0 | FileCheck %s --check-prefix FOUR || exit; done
// RUN: rappel run %s --dialect %S/inputs/flow.tdl --target neon --arg 4 --arg [1,2] --arg 0 | FileCheck %s --check-prefix FOUR
// RUN: rappel eval %s --dialect %S/inputs/flow.tdl --arg 0 --arg [1,2] --arg 0 | FileCheck %s --check-prefix ZERO

// FOUR:      arg2: 5xi64 = [1, 1, 2, 6, 0]
// FOUR-NEXT: result0: i64 = 25
// FOUR-NEXT: result1: 2xi64 = [4, 8]
// FOUR-NEXT: result2: 2xi64 = [8, 16]

// ZERO:      arg2: 5xi64 = [0, 0, 0, 0, 0]
// ZERO-NEXT: result0: i64 = 1
func.func @kernel(%n: i64, %v: vector<2xi64>, %factorials: memref<5xi64>) -> (i64, vector<2xi64>, vector<2xi64>) {
  %one = arith.constant 1 : i64
  "flow.times"(%n) ({
  ^bb0(%i: i64):
    %factorial = "flow.iterate"(%i, %one) ({
    ^bb0(%j: i64, %product: i64):
      %factor = arith.addi %j, %one : i64
      %next = arith.muli %product, %factor : i64
      "core.yield"(%next) : (i64) -> ()
      ub.unreachable
    }) : (i64, i64) -> i64
    %at = arith.index_cast %i : i64 to index
    memref.store %factorial, %factorials[%at] : memref<5xi64>
    "core.yield"() : () -> ()
    ub.unreachable
  }) : (i64) -> ()

  %quotient = "flow.unless_zero"(%n) ({
    %hundred = arith.constant 100 : i64
    %divided = arith.divsi %hundred, %n : i64
    "core.yield"(%divided) : (i64) -> ()
    ub.unreachable
  }, {
    "core.yield"(%one) : (i64) -> ()
    ub.unreachable
  }) : (i64) -> i64

  %twice = arith.addi %v, %v : vector<2xi64>
  %first, %second = "flow.both"(%v, %twice) ({
  ^bb0(%lane: i64):
    %scaled = arith.muli %lane, %n : i64
    "core.yield"(%scaled) : (i64) -> ()
    ub.unreachable
  }) : (vector<2xi64>, vector<2xi64>) -> (vector<2xi64>, vector<2xi64>)
  return %quotient, %first, %second : i64, vector<2xi64>, vector<2xi64>
}
