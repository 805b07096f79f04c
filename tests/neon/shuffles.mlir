// Structure loads and stores, whatever the spelling, and shuffles that need no table.
// RUN: rappel compile %s --target neon | FileCheck %s --implicit-check-not tbl
// RUN: diff <(rappel eval %s --entry all) <(rappel run %s --entry all --target neon)

// CHECK-LABEL: "rgb_to_planes":
// CHECK: ld3 { v{{[0-9]+}}.8b
func.func @rgb_to_planes(%in: memref<24xi8>, %out: memref<3x8xi8>) {
  %c0 = arith.constant 0 : index
  %flat = vector.load %in[%c0] : memref<24xi8>, vector<24xi8>
  %pixels = vector.shape_cast %flat : vector<24xi8> to vector<8x3xi8>
  %planes = vector.transpose %pixels, [1, 0] : vector<8x3xi8> to vector<3x8xi8>
  %r = vector.extract %planes[0] : vector<8xi8> from vector<3x8xi8>
  %g = vector.extract %planes[1] : vector<8xi8> from vector<3x8xi8>
  %b = vector.extract %planes[2] : vector<8xi8> from vector<3x8xi8>
  %rg = arith.subi %r, %g : vector<8xi8>
  %rgb = arith.muli %rg, %b : vector<8xi8>
  vector.store %rgb, %out[%c0, %c0] : memref<3x8xi8>, vector<8xi8>
  return
}

// CHECK-LABEL: "two_of_four":
// CHECK: ld4 { v{{[0-9]+}}.4s
func.func @two_of_four(%in: memref<16xi32>, %out: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %in[%c0] : memref<16xi32>, vector<16xi32>
  %even, %odd = vector.deinterleave %all : vector<16xi32> -> vector<8xi32>
  %second, %fourth = vector.deinterleave %odd : vector<8xi32> -> vector<4xi32>
  %difference = arith.subi %second, %fourth : vector<4xi32>
  vector.store %difference, %out[%c0] : memref<4xi32>, vector<4xi32>
  return
}

// `ld2` would read a lane that the program does not.
// CHECK-LABEL: "short_of_a_structure":
// CHECK-NOT: ld2
func.func @short_of_a_structure(%in: memref<7xi32>, %out: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %in[%c0] : memref<7xi32>, vector<7xi32>
  %even = vector.shuffle %all, %all [0, 2, 4, 6] : vector<7xi32>, vector<7xi32>
  vector.store %even, %out[%c0] : memref<4xi32>, vector<4xi32>
  return
}

// CHECK-LABEL: "pairs_of_pairs":
// CHECK: st4 { v{{[0-9]+}}.8h
func.func @pairs_of_pairs(%in: memref<3xvector<8xi16>>, %out: memref<32xi16>) {
  %c0 = arith.constant 0 : index
  %r = affine.load %in[0] : memref<3xvector<8xi16>>
  %g = affine.load %in[1] : memref<3xvector<8xi16>>
  %b = affine.load %in[2] : memref<3xvector<8xi16>>
  %opaque = arith.constant dense<-1> : vector<8xi16>
  %rb = vector.interleave %r, %b : vector<8xi16> -> vector<16xi16>
  %ga = vector.interleave %g, %opaque : vector<8xi16> -> vector<16xi16>
  %rgba = vector.interleave %rb, %ga : vector<16xi16> -> vector<32xi16>
  vector.store %rgba, %out[%c0] : memref<32xi16>, vector<32xi16>
  return
}

// CHECK-LABEL: "three_halves":
// CHECK: st3 { v{{[0-9]+}}.4h
func.func @three_halves(%in: memref<3xvector<4xi16>>, %out: memref<12xi16>) {
  %c0 = arith.constant 0 : index
  %x = affine.load %in[2] : memref<3xvector<4xi16>>
  %y = affine.load %in[0] : memref<3xvector<4xi16>>
  %z = arith.muli %x, %y : vector<4xi16>
  %xy = vector.shuffle %x, %y [0, 1, 2, 3, 4, 5, 6, 7] : vector<4xi16>, vector<4xi16>
  %xyz = vector.shuffle %xy, %z [0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11] : vector<8xi16>, vector<4xi16>
  vector.store %xyz, %out[%c0] : memref<12xi16>, vector<12xi16>
  return
}

// CHECK-LABEL: "square":
// CHECK-COUNT-24: {{zip|uzp|trn}}
// CHECK-NOT: {{zip|uzp|trn}}
func.func @square(%data: memref<vector<8x8xi16>>) {
  %rows = memref.load %data[] : memref<vector<8x8xi16>>
  %squares = arith.muli %rows, %rows : vector<8x8xi16>
  %columns = vector.transpose %squares, [1, 0] : vector<8x8xi16> to vector<8x8xi16>
  %sum = arith.addi %columns, %rows : vector<8x8xi16>
  memref.store %sum, %data[] : memref<vector<8x8xi16>>
  return
}

// CHECK-LABEL: "permutes":
// CHECK-DAG: rev64
// CHECK-DAG: ext
// CHECK-DAG: mov v{{[0-9]+}}.h[5], v{{[0-9]+}}.h[2]
func.func @permutes(%data: memref<2xvector<8xi16>>) {
  %a = affine.load %data[0] : memref<2xvector<8xi16>>
  %b = affine.load %data[1] : memref<2xvector<8xi16>>
  %reversed = vector.shuffle %a, %a [7, 6, 5, 4, 3, 2, 1, 0] : vector<8xi16>, vector<8xi16>
  %one_moved = vector.shuffle %a, %b [8, 9, 10, 11, 12, 2, 14, 15] : vector<8xi16>, vector<8xi16>
  affine.store %reversed, %data[0] : memref<2xvector<8xi16>>
  affine.store %one_moved, %data[1] : memref<2xvector<8xi16>>
  return
}

// CHECK-LABEL: "all":
func.func @all(
    %a: memref<24xi8>, %b: memref<3x8xi8>,
    %c: memref<16xi32>, %d: memref<4xi32>,
    %e: memref<7xi32>, %f: memref<4xi32>,
    %g: memref<3xvector<8xi16>>, %h: memref<32xi16>,
    %i: memref<3xvector<4xi16>>, %j: memref<12xi16>,
    %k: memref<vector<8x8xi16>>,
    %l: memref<2xvector<8xi16>>) {
  call @rgb_to_planes(%a, %b) : (memref<24xi8>, memref<3x8xi8>) -> ()
  call @two_of_four(%c, %d) : (memref<16xi32>, memref<4xi32>) -> ()
  call @short_of_a_structure(%e, %f) : (memref<7xi32>, memref<4xi32>) -> ()
  call @pairs_of_pairs(%g, %h) : (memref<3xvector<8xi16>>, memref<32xi16>) -> ()
  call @three_halves(%i, %j) : (memref<3xvector<4xi16>>, memref<12xi16>) -> ()
  call @square(%k) : (memref<vector<8x8xi16>>) -> ()
  call @permutes(%l) : (memref<2xvector<8xi16>>) -> ()
  return
}
