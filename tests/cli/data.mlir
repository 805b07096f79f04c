// RUN: rappel eval %s --entry grid --arg '[[1, -2, 3], [0xff, 5, -128]]' --arg 1.5 --arg '[true, 0]' | FileCheck %s
// CHECK:      arg0: 2x3xi8 =
// CHECK-NEXT:   {{\[}}[1, -2, 3],
// CHECK-NEXT:    [-1, 5, -128]]
// CHECK-NEXT: arg1: 2xbf16 = [1.5, 1.5]
// CHECK-NEXT: arg2: 2xi1 = [1, 0]

// What is saved reads back the same, and a seed fixes the data.
// RUN: rappel eval %s --entry grid --arg random:3x5 --seed 4 > %t.text
// RUN: rappel eval %s --entry grid --arg random:3x5 --seed 4 --save %t
// RUN: rappel eval %s --entry grid --arg %t/arg0.npy --arg %t/arg1.npy --arg %t/arg2.npy | cmp - %t.text
// RUN: rappel eval %s --entry grid --arg random:3x5 --seed 5 | fails 1 cmp - %t.text

// NumPy wrote this file, of big-endian 32-bit integers in column-major order.
// RUN: rappel eval %s --entry grid --arg %S/inputs/columns.npy | FileCheck %s --check-prefix COLUMNS
// COLUMNS:      {{\[}}[-2, -1, 0],
// COLUMNS-NEXT:  [1, 2, 3]]

// RUN: head -c -1 %S/inputs/columns.npy > %t/short.npy
// RUN: fails 1 rappel eval %s --entry grid --arg %t/short.npy | FileCheck %s --check-prefix SHORT
// SHORT: short.npy: it ends before its last element
// RUN: sed 's/(2, 3), } */(99999999999, 99999999999)/; s/$/'"$(printf '%%60s')/" %S/inputs/columns.npy > %t/huge.npy
// RUN: fails 1 rappel eval %s --entry grid --arg %t/huge.npy | FileCheck %s --check-prefix HUGE
// RUN: fails 1 rappel eval %s --entry grid --arg %t/arg1.npy | FileCheck %s --check-prefix KIND
// KIND: its elements are '<f4', which are not `i8`

// RUN: fails 2 rappel eval %s --entry grid | FileCheck %s --check-prefix DYNAMIC
// DYNAMIC: error: argument 0 (`?x?xi8`): give it a shape, as in `--arg random:8x8`
// RUN: fails 2 rappel eval %s --entry grid --arg '[[1, 2], [3]]' | FileCheck %s --check-prefix RAGGED
// RUN: fails 2 rappel eval %s --entry grid --arg '[[1], 2]' | FileCheck %s --check-prefix RAGGED
// RUN: fails 2 rappel eval %s --entry grid --arg '[[1]' | FileCheck %s --check-prefix RAGGED
// RAGGED: its lists are not nested evenly
// RUN: fails 2 rappel eval %s --entry grid --arg 256:1x1 | FileCheck %s --check-prefix RANGE
// RANGE: 256 does not fit `i8`
// RUN: fails 2 rappel eval %s --entry grid --arg 0:1x1 --arg 0:3 | FileCheck %s --check-prefix SHAPE
// SHAPE: error: argument 1 (`2xbf16`): it is given the shape [3]
// RUN: fails 2 rappel eval %s --entry grid --arg 0:99999x99999 | FileCheck %s --check-prefix HUGE
// HUGE: it has more than 67108864 elements
func.func @grid(%a: memref<?x?xi8>, %b: memref<2xbf16>, %c: memref<2xi1>) { return }

// RUN: fails 1 rappel eval %s --entry unranked | FileCheck %s --check-prefix UNRANKED
// UNRANKED: error: `unranked` cannot be run, for the type of its argument 0
func.func @unranked(%a: memref<*xf32>) { return }
