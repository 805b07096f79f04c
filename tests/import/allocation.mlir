// Heap and stack memory. Each iteration's `alloca` is still read in the next, so they may not share a slot.
func.func @kernel(%x: memref<40xi32>, %out: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c39 = arith.constant 39 : index
  %c40 = arith.constant 40 : index
  %c63 = arith.constant 63 : index
  %c99 = arith.constant 99 : index
  %c255 = arith.constant 255 : index

  %heap = memref.alloc(%c40) {alignment = 256} : memref<?xi32>
  memref.copy %x, %heap : memref<40xi32> to memref<?xi32>
  %address = memref.extract_aligned_pointer_as_index %heap : memref<?xi32> -> index
  %stray = arith.andi %address, %c255 : index
  %grown = memref.realloc %heap(%c99) : memref<?xi32> to memref<?xi32>
  %kept = memref.load %grown[%c39] : memref<?xi32>
  memref.dealloc %grown : memref<?xi32>
  affine.store %kept, %out[0] : memref<4xi32>

  %stack = memref.alloca() {alignment = 64} : memref<3xi8>
  %place = memref.extract_aligned_pointer_as_index %stack : memref<3xi8> -> index
  %astray = arith.andi %place, %c63 : index
  %misaligned = arith.ori %stray, %astray : index
  %bits = arith.index_cast %misaligned : index to i32
  affine.store %bits, %out[1] : memref<4xi32>

  %scoped = memref.alloca_scope -> i32 {
    %scratch = memref.alloca(%c3) : memref<2x?xi32>
    memref.store %kept, %scratch[%c1, %c1] : memref<2x?xi32>
    %back = memref.load %scratch[%c1, %c1] : memref<2x?xi32>
    memref.alloca_scope.return %back : i32
  }
  affine.store %scoped, %out[2] : memref<4xi32>

  %seed = memref.alloca() : memref<i32>
  memref.store %kept, %seed[] : memref<i32>
  cf.br ^loop(%c0, %seed : index, memref<i32>)
^loop(%i: index, %previous: memref<i32>):
  %fresh = memref.alloca() : memref<i32>
  %v = memref.load %x[%i] : memref<40xi32>
  memref.store %v, %fresh[] : memref<i32>
  %before = memref.load %previous[] : memref<i32>
  affine.store %before, %out[3] : memref<4xi32>
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %next, %c3 : index
  cf.cond_br %more, ^loop(%next, %fresh : index, memref<i32>), ^done
^done:
  return
}
