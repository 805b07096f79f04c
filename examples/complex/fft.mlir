// A 64-point FFT of fixed-point complex numbers, for any target. Each stage halves, so it gives the DFT divided by 64.
//
// The ops of `cplx` and `fixed` stand among those of `scf`, `arith` and `memref`. On a GPU this is a kernel of one work item.
!q = !fixed.q<15>
!z = !cplx.complex<!fixed.q<15>>

// Half of exp(-2 pi i k / 64), for k below 32.
memref.global "private" constant @twiddles : memref<32x2xi16> = dense<[
  [16384, 0], [16305, -1606], [16069, -3196], [15679, -4756],
  [15137, -6270], [14449, -7723], [13623, -9102], [12665, -10394],
  [11585, -11585], [10394, -12665], [9102, -13623], [7723, -14449],
  [6270, -15137], [4756, -15679], [3196, -16069], [1606, -16305],
  [0, -16384], [-1606, -16305], [-3196, -16069], [-4756, -15679],
  [-6270, -15137], [-7723, -14449], [-9102, -13623], [-10394, -12665],
  [-11585, -11585], [-12665, -10394], [-13623, -9102], [-14449, -7723],
  [-15137, -6270], [-15679, -4756], [-16069, -3196], [-16305, -1606]
]>

func.func private @reversed(%index: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %reversed = scf.for %at = %c0 to %c6 step %c1 iter_args(%high = %c0) -> index {
    %shifted = arith.shrui %index, %at : index
    %bit = arith.andi %shifted, %c1 : index
    %room = arith.shli %high, %c1 : index
    %next = arith.ori %room, %bit : index
    scf.yield %next : index
  }
  return %reversed : index
}

func.func @fft(%signal: memref<64x2xi16>, %spectrum: memref<64x2xi16>)
    attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %half = "fixed.constant"() {raw = 16384} : () -> !q
  %twiddles = memref.get_global @twiddles : memref<32x2xi16>

  scf.for %to = %c0 to %c64 step %c1 {
    %from = func.call @reversed(%to) : (index) -> index
    %z = "cplx.load"(%signal, %from) : (memref<64x2xi16>, index) -> !z
    "cplx.store"(%z, %spectrum, %to) : (!z, memref<64x2xi16>, index) -> ()
  }

  scf.for %stage = %c0 to %c6 step %c1 {
    %span = arith.shli %c1, %stage : index
    %mask = arith.subi %span, %c1 : index
    %stages_left = arith.subi %c5, %stage : index
    scf.for %pair = %c0 to %c32 step %c1 {
      // The pair's two places differ in the bit of this stage.
      %within = arith.andi %pair, %mask : index
      %above = arith.subi %pair, %within : index
      %low = arith.addi %pair, %above : index
      %high = arith.addi %low, %span : index
      %angle = arith.shli %within, %stages_left : index

      %a = "cplx.load"(%spectrum, %low) : (memref<64x2xi16>, index) -> !z
      %b = "cplx.load"(%spectrum, %high) : (memref<64x2xi16>, index) -> !z
      %twiddle = "cplx.load"(%twiddles, %angle) : (memref<32x2xi16>, index) -> !z
      %halved = "cplx.scale"(%a, %half) : (!z, !q) -> !z
      %turned = "cplx.mul"(%b, %twiddle) : (!z, !z) -> !z
      %sum, %difference = "cplx.butterfly"(%halved, %turned) : (!z, !z) -> (!z, !z)
      "cplx.store"(%sum, %spectrum, %low) : (!z, memref<64x2xi16>, index) -> ()
      "cplx.store"(%difference, %spectrum, %high) : (!z, memref<64x2xi16>, index) -> ()
    }
  }
  return
}
