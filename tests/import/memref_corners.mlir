// CALL: --entry nothing
// CALL: --entry laid_out --arg 5
// CALL: --entry transfer --arg '[1, 2, 3, 4]' --arg 0
// CALL: --entry poison_padding --arg '[1, 2, 3, 4, 5]'
// CALL: --entry vectors --arg '[[1, 2], [3, 4], [5, 6]]' --arg 2
// CALL: --entry nested --arg '[1, 2, 3]'
// CALL: --entry without_ranks --arg '[[1, 2, 3], [4, 5, 6]]' --arg 0

// The module's own idea of `malloc` does not disturb `memref.alloc`.
func.func private @malloc(index) -> index

func.func @nothing(%x: memref<4x0xf32>, %y: memref<4x0xf32>) -> index {
  memref.copy %x, %y : memref<4x0xf32> to memref<4x0xf32>
  %c0 = arith.constant 0 : index
  %rows = memref.dim %x, %c0 : memref<4x0xf32>
  return %rows : index
}

!spaced = memref<2x2xi32, strided<[9, 3], offset: 5>>
func.func @laid_out(%value: i32) -> i32 {
  %memory = memref.alloc() : !spaced
  affine.store %value, %memory[1, 1] : !spaced
  %back = affine.load %memory[1, 1] : !spaced
  memref.dealloc %memory : !spaced
  return %back : i32
}

func.func @transfer(%x: memref<4xi32>, %y: memref<4xi32, 1>) {
  %tag = memref.alloca() : memref<1xi32>
  %c2 = arith.constant 2 : index
  affine.dma_start %x[1], %y[2], %tag[0], %c2 : memref<4xi32>, memref<4xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c2 : memref<1xi32>
  return
}

func.func @poison_padding(%x: memref<5xi32>) {
  %pad = ub.poison : i32
  affine.for %i = 0 to 5 step 4 {
    %v = vector.transfer_read %x[%i], %pad : memref<5xi32>, vector<4xi32>
    %twice = arith.addi %v, %v : vector<4xi32>
    vector.transfer_write %twice, %x[%i] : vector<4xi32>, memref<5xi32>
  }
  return
}

func.func @vectors(%x: memref<3xvector<2xi32>>, %at: index) -> vector<2x2xi32> {
  %pad = arith.constant dense<[7, 8]> : vector<2xi32>
  %v = vector.transfer_read %x[%at], %pad : memref<3xvector<2xi32>>, vector<2x2xi32>
  return %v : vector<2x2xi32>
}

// Each iteration's `alloca` is kept in a table, so each needs memory of its own.
func.func @nested(%x: memref<3xi32>) -> i32 {
  %table = memref.alloca() : memref<3xmemref<?xi32>>
  affine.for %i = 0 to 3 {
    %cell = memref.alloca() : memref<2xi32>
    %v = affine.load %x[%i] : memref<3xi32>
    affine.store %v, %cell[1] : memref<2xi32>
    %any = memref.cast %cell : memref<2xi32> to memref<?xi32>
    affine.store %any, %table[%i] : memref<3xmemref<?xi32>>
  }
  %middle = affine.load %table[1] : memref<3xmemref<?xi32>>
  %v = affine.load %middle[1] : memref<?xi32>
  return %v : i32
}

func.func @without_ranks(%x: memref<2x3xi16>, %y: memref<3x2xi16>) {
  %turned = memref.transpose %x (i, j) -> (j, i) : memref<2x3xi16> to memref<3x2xi16, strided<[1, 3]>>
  %from = memref.cast %turned : memref<3x2xi16, strided<[1, 3]>> to memref<*xi16>
  %to = memref.cast %y : memref<3x2xi16> to memref<*xi16>
  memref.copy %from, %to : memref<*xi16> to memref<*xi16>
  return
}
