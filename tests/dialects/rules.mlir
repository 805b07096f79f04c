// A rule over both dialects turns the product into a scaling, and one of `fixed` then drops the multiplications.
// RUN: rappel lower %s --dialect examples/complex/cplx.tdl --to fixed | FileCheck %s --check-prefix FIXED
// FIXED-COUNT-2: "fixed.mul"
// FIXED-NOT:     {{"fixed.(mul|add|sub)"}}
// RUN: rappel lower %s --dialect examples/complex/cplx.tdl --to core | FileCheck %s --check-prefix CORE
// CORE:     @times_one
// CORE-NOT: {{core.mul|fixed\.}}
// CORE:     return

// RUN: rappel prove examples/complex/cplx.tdl --only fixed.tdl,cplx.tdl | FileCheck %s --check-prefix PROVED
// PROVED: 5 of 5 proved

!q = !fixed.q<8>
!z = !cplx.complex<!fixed.q<8>>
func.func @times_one(%z: !z) -> !z {
  %one = "fixed.constant"() {raw = 256} : () -> !q
  %zero = "fixed.constant"() {raw = 0} : () -> !q
  %factor = "cplx.make"(%one, %zero) : (!q, !q) -> !z
  %product = "cplx.mul"(%z, %factor) : (!z, !z) -> !z
  return %product : !z
}
