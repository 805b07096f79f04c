// What MLIR defines, but upstream's lowering to LLVM cannot do or does otherwise.
// CALL: --entry rows --arg '[[1, 2], [3, 4], [5, 6]]' --arg 2
// CALL: --entry flags --arg '[0, 1, 1, 0, 1]'
// CALL: --entry mixed_contraction --arg '[-128, 127, 3]' --arg '[-128, -128, 5]'
// CALL: --entry strided_edge --arg '[[1, 2], [3, 4], [5, 6]]' --arg 1
// CALL: --entry described --arg '[200, 1, 2, 3]'

func.func @rows(%x: memref<3x2xi32>, %at: index) {
  %c0 = arith.constant 0 : index
  %m = vector.load %x[%c0, %c0] : memref<3x2xi32>, vector<3x2xi32>
  %first = vector.extract %m[0] : vector<2xi32> from vector<3x2xi32>
  %other = vector.extract %m[%at] : vector<2xi32> from vector<3x2xi32>
  %half = vector.insert %first, %m[%at] : vector<2xi32> into vector<3x2xi32>
  %swapped = vector.insert %other, %half[0] : vector<2xi32> into vector<3x2xi32>
  vector.store %swapped, %x[%c0, %c0] : memref<3x2xi32>, vector<3x2xi32>
  return
}

func.func @flags(%x: memref<5xi8>) -> vector<5xi8> {
  %flags = memref.alloca() : memref<5xi1>
  affine.for %i = 0 to 5 {
    %byte = affine.load %x[%i] : memref<5xi8>
    %flag = arith.trunci %byte : i8 to i1
    affine.store %flag, %flags[%i] : memref<5xi1>
  }
  %all = affine.vector_load %flags[0] : memref<5xi1>, vector<5xi1>
  %lanes = arith.extsi %all : vector<5xi1> to vector<5xi8>
  return %lanes : vector<5xi8>
}

func.func @mixed_contraction(%a: vector<3xi8>, %b: vector<3xi8>) -> i32 {
  %start = arith.constant 1000 : i32
  %dot = vector.contract {iterator_types = ["reduction"],
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]}
    %a, %b, %start : vector<3xi8>, vector<3xi8> into i32
  return %dot : i32
}

func.func @strided_edge(%x: memref<3x2xi32>, %from: index) -> vector<4xi32> {
  %column = memref.subview %x[0, 1] [3, 1] [1, 1] : memref<3x2xi32> to memref<3xi32, strided<[2], offset: 1>>
  %pad = arith.constant -1 : i32
  %mask = vector.constant_mask [3] : vector<4xi1>
  %lanes = vector.mask %mask {
    vector.transfer_read %column[%from], %pad : memref<3xi32, strided<[2], offset: 1>>, vector<4xi32>
  } : vector<4xi1> -> vector<4xi32>
  return %lanes : vector<4xi32>
}

func.func @described(%a: vector<4xi8>) -> vector<4xi8> {
  %twice = "core.uadd_sat"(%a, %a) : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %turned = "core.shuffle"(%twice, %a) {picks = [3, 2, 5, 0]} : (vector<4xi8>, vector<4xi8>) -> vector<4xi8>
  %sum = arith.addi %turned, %a : vector<4xi8>
  return %sum : vector<4xi8>
}
