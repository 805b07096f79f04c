// Indirect calls, several results, and memrefs of every form as arguments, results and block arguments.
!strided = memref<?xi32, strided<[?], offset: ?>>
func.func private @both(%a: i32, %b: i32) -> (i32, i32) {
  %sum = arith.addi %a, %b : i32
  %difference = arith.subi %a, %b : i32
  return %sum, %difference : i32, i32
}
func.func private @swap(%a: i32, %b: i32) -> (i32, i32) attributes {no_inline} {
  return %b, %a : i32, i32
}
func.func private @column(%m: memref<3x4xi32>, %at: index) -> !strided attributes {no_inline} {
  %view = memref.subview %m[0, %at] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: ?>>
  %any = memref.cast %view : memref<3xi32, strided<[4], offset: ?>> to !strided
  return %any : !strided
}
func.func private @update(%f: (i32, i32) -> (i32, i32), %v: !strided) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %v, %c0 : !strided
  %last = arith.subi %size, %c1 : index
  %a = memref.load %v[%c0] : !strided
  %b = memref.load %v[%last] : !strided
  %r:2 = func.call_indirect %f(%a, %b) : (i32, i32) -> (i32, i32)
  memref.store %r#0, %v[%c0] : !strided
  memref.store %r#1, %v[%last] : !strided
  return
}
func.func @kernel(%m: memref<3x4xi32>, %row: memref<5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %both = func.constant @both : (i32, i32) -> (i32, i32)
  %swap = func.constant @swap : (i32, i32) -> (i32, i32)
  %first = memref.cast %row : memref<5xi32> to !strided
  %final = scf.for %i = %c0 to %c4 step %c1 iter_args(%previous = %first) -> !strided {
    %odd = arith.index_cast %i : index to i1
    %f = scf.if %odd -> ((i32, i32) -> (i32, i32)) {
      scf.yield %both : (i32, i32) -> (i32, i32)
    } else {
      scf.yield %swap : (i32, i32) -> (i32, i32)
    }
    %column = func.call @column(%m, %i) : (memref<3x4xi32>, index) -> !strided
    %chosen = arith.select %odd, %column, %previous : !strided
    func.call @update(%f, %chosen) : ((i32, i32) -> (i32, i32), !strided) -> ()
    scf.yield %column : !strided
  }
  func.call @update(%both, %final) : ((i32, i32) -> (i32, i32), !strided) -> ()
  return
}
