// Switches, an irreducible cycle, a block that nothing reaches, and blocks that are not in the order of dominance.
func.func private @classify(%key: i8, %x: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c7 = arith.constant 7 : i32
  cf.switch %key : i8, [
    default: ^done(%x : i32),
    -128: ^done(%c1 : i32), -2: ^two(%x, %c7 : i32, i32), 0: ^done(%c7 : i32),
    1: ^up(%c1 : i32), 3: ^down(%c7 : i32), 127: ^two(%c7, %c1 : i32, i32)
  ]
^late:
  cf.br ^done(%difference : i32)
^two(%p: i32, %q: i32):
  %difference = arith.subi %p, %q : i32
  cf.br ^late
^up(%u: i32):
  %tripled = arith.muli %u, %c7 : i32
  cf.br ^down(%tripled : i32)
^down(%d: i32):
  %less = arith.subi %d, %c1 : i32
  %limit = arith.constant 1000 : i32
  %small = arith.cmpi slt, %less, %limit : i32
  cf.cond_br %small, ^up(%less : i32), ^done(%less : i32)
^never:
  ub.unreachable
^done(%result: i32):
  return %result : i32
}

func.func @kernel(%x: memref<9xi32>) {
  %keys = arith.constant dense<[-128, -2, -1, 0, 1, 2, 3, 127, 64]> : vector<9xi8>
  %c9 = arith.constant 9 : index
  affine.for %i = 0 to 9 {
    %inside = arith.cmpi ult, %i, %c9 : index
    cf.assert %inside, "out of range"
    %key = vector.extract %keys[%i] : i8 from vector<9xi8>
    %old = affine.load %x[%i] : memref<9xi32>
    %new = func.call @classify(%key, %old) : (i8, i32) -> i32
    affine.store %new, %x[%i] : memref<9xi32>
  }
  return
}
