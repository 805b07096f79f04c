// The ops of the two example dialects, with floats and with fixed-point numbers, in either order of loading.
// RUN: rappel gen irdl examples/complex/cplx.tdl -o %t.irdl.mlir
// RUN: mlir-opt --irdl-file=%t.irdl.mlir %s -o %t.mlir
// RUN: echo --arg 1.5 --arg -0.25 --dialect examples/complex/cplx.tdl --dialect examples/fixed/fixed.tdl > %t.options
// RUN: xargs -a %t.options rappel eval %t.mlir | FileCheck %s
// RUN: xargs -a %t.options rappel run %s --target examples/riscv/riscv.tdl | FileCheck %s
// RUN: rappel lower %s --dialect examples/fixed/fixed.tdl --dialect examples/complex/cplx.tdl --to cplx \
// RUN:   | mlir-opt --irdl-file=%t.irdl.mlir -o %t.printed.mlir
// RUN: xargs -a %t.options rappel eval %t.printed.mlir | FileCheck %s

!q = !fixed.q<8>
!zq = !cplx.complex<!fixed.q<8>>
!zf = !cplx.complex<f32>

func.func @kernel(%x: f32, %y: f32) -> (!zf, f32, !zq, !q, !fixed.q<1>, !fixed.q<1>, !fixed.q<15>, f32, i1) {
  // CHECK: result0: 2xf32 = [5.1875, -0.75]
  %z = "cplx.make"(%x, %y) : (f32, f32) -> !zf
  %square = "cplx.mul"(%z, %z) : (!zf, !zf) -> !zf
  %conjugate = "cplx.conjugate"(%z) : (!zf) -> !zf
  %sum = "cplx.sum"(%square, %z, %conjugate) : (!zf, !zf, !zf) -> !zf
  // CHECK-NEXT: result1: f32 = 2.3125
  %norm = "cplx.norm"(%z) : (!zf) -> f32

  // CHECK-NEXT: result2: 2xi16 = [384, 64]
  %w = "cplx.map"(%z) ({
  ^bb0(%part: f32):
    %fixed = "fixed.from_float"(%part) : (f32) -> !q
    "core.yield"(%fixed) : (!q) -> ()
    ub.unreachable
  }) : (!zf) -> !zq
  %mirrored = "cplx.conjugate"(%w) : (!zq) -> !zq

  // 1.5 + 1.5 * 1.5 + 1.5 * -0.25 is 3.375.
  // CHECK-NEXT: result3: i16 = 864
  %re = "cplx.real"(%w) : (!zq) -> !q
  %im = "cplx.imag"(%w) : (!zq) -> !q
  %dot = "fixed.dot"(%re, %re, %re, %re, %im) : (!q, !q, !q, !q, !q) -> !q
  // CHECK-NEXT: result4: i16 = 6
  // CHECK-NEXT: result5: i16 = 7
  // CHECK-NEXT: result6: i16 = 32767
  %down = "fixed.rescale"(%dot) {mode = #fixed.rounding<"down">} : (!q) -> !fixed.q<1>
  %near = "fixed.rescale"(%dot) {mode = #fixed.rounding<"nearest">} : (!q) -> !fixed.q<1>
  %full = "fixed.rescale"(%dot) {mode = #fixed.rounding<"down">} : (!q) -> !fixed.q<15>
  // CHECK-NEXT: result7: f32 = 3.375
  %float = "fixed.to_float"(%dot) : (!q) -> f32
  // CHECK-NEXT: result8: i1 = {{1|true|-1}}
  %less = "fixed.less"(%im, %re) : (!q, !q) -> i1
  return %sum, %norm, %mirrored, %dot, %down, %near, %full, %float, %less
      : !zf, f32, !zq, !q, !fixed.q<1>, !fixed.q<1>, !fixed.q<15>, f32, i1
}
