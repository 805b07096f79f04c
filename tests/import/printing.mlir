// RUN: rappel run %s --target neon | FileCheck %s
// CHECK: ( ( 1.5, -0.25 ), ( 1e+10, inf ) )
// CHECK-NEXT: -7, 1
// CHECK-NEXT: 100% done
func.func @kernel() {
  %floats = arith.constant dense<[[1.5, -0.25], [1.0e10, 0x7F800000]]> : vector<2x2xf32>
  %int = arith.constant -7 : i13
  %true = arith.constant true
  vector.print %floats : vector<2x2xf32>
  vector.print %int : i13 punctuation <comma>
  vector.print %true : i1
  vector.print str "100% done\n"
  return
}
