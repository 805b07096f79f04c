// A kept promise changes nothing, and a broken one gives poison.
// RUN: rappel eval %s --entry add_nsw --arg 100 --arg 27 | FileCheck %s -DIS=127
// RUN: fails 1 rappel eval %s --entry add_nsw --arg 100 --arg 28 | FileCheck %s -DIS=poison
// RUN: rappel eval %s --entry sub_nuw --arg -1 --arg 28 | FileCheck %s -DIS=-29
// RUN: fails 1 rappel eval %s --entry sub_nuw --arg 27 --arg 28 | FileCheck %s -DIS=poison
// RUN: rappel eval %s --entry mul_both --arg 9 --arg 14 | FileCheck %s -DIS=126
// RUN: fails 1 rappel eval %s --entry mul_both --arg 10 --arg 14 | FileCheck %s -DIS=poison
// RUN: fails 1 rappel eval %s --entry mul_both --arg -2 --arg 2 | FileCheck %s -DIS=poison
// RUN: rappel eval %s --entry shl_nsw --arg -2 --arg 6 | FileCheck %s -DIS=-128
// RUN: fails 1 rappel eval %s --entry shl_nsw --arg 2 --arg 6 | FileCheck %s -DIS=poison
// RUN: rappel eval %s --entry div_exact --arg -126 --arg 7 | FileCheck %s -DIS=-18
// RUN: fails 1 rappel eval %s --entry div_exact --arg -125 --arg 7 | FileCheck %s -DIS=poison
// RUN: rappel eval %s --entry trunc_nsw --arg -128 | FileCheck %s -DIS=-128
// RUN: fails 1 rappel eval %s --entry trunc_nsw --arg 128 | FileCheck %s -DIS=poison
// CHECK: [[IS]]

func.func @add_nsw(%a: i8, %b: i8) -> i8 {
  %r = arith.addi %a, %b overflow<nsw> : i8
  return %r : i8
}
func.func @sub_nuw(%a: i8, %b: i8) -> i8 {
  %r = arith.subi %a, %b overflow<nuw> : i8
  return %r : i8
}
func.func @mul_both(%a: i8, %b: i8) -> i8 {
  %r = arith.muli %a, %b overflow<nsw, nuw> : i8
  return %r : i8
}
func.func @shl_nsw(%a: i8, %b: i8) -> i8 {
  %r = arith.shli %a, %b overflow<nsw> : i8
  return %r : i8
}
func.func @div_exact(%a: i8, %b: i8) -> i8 {
  %r = arith.divsi %a, %b exact : i8
  return %r : i8
}
func.func @trunc_nsw(%a: i16) -> i8 {
  %r = arith.trunci %a overflow<nsw> : i16 to i8
  return %r : i8
}
