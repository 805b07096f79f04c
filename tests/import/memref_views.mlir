// Each view is copied to a row of the output.
!any = memref<?x?xi16, strided<[?, ?], offset: ?>>
func.func private @put(%view: !any, %out: memref<7x2x3xi16>, %row: index) {
  %to = memref.subview %out[%row, 0, 0] [1, 2, 3] [1, 1, 1] : memref<7x2x3xi16> to memref<2x3xi16, strided<[3, 1], offset: ?>>
  %any = memref.cast %to : memref<2x3xi16, strided<[3, 1], offset: ?>> to !any
  memref.copy %view, %any : !any to !any
  return
}
func.func @kernel(%x: memref<4x6xi16>, %bytes: memref<16xi8>, %out: memref<7x2x3xi16>, %fields: memref<5xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index

  %sparse = memref.subview %x[%c1, 1] [%c2, %c3] [%c2, %c2] : memref<4x6xi16> to !any
  call @put(%sparse, %out, %c0) : (!any, memref<7x2x3xi16>, index) -> ()

  %tall = memref.subview %x[%c1, %c4] [%c3, %c2] [%c1, %c1] : memref<4x6xi16> to !any
  %turned = memref.transpose %tall (i, j) -> (j, i) : !any to !any
  call @put(%turned, %out, %c1) : (!any, memref<7x2x3xi16>, index) -> ()

  %skewed = memref.reinterpret_cast %sparse to offset: [%c2], sizes: [%c2, %c3], strides: [%c1, %c5] : !any to !any
  call @put(%skewed, %out, %c2) : (!any, memref<7x2x3xi16>, index) -> ()

  %flat = memref.collapse_shape %x [[0, 1]] : memref<4x6xi16> into memref<24xi16>
  %thirds = memref.subview %flat[%c2] [%c6] [%c3] : memref<24xi16> to memref<?xi16, strided<[?], offset: ?>>
  %folded = memref.expand_shape %thirds [[0, 1]] output_shape [%c2, %c3] : memref<?xi16, strided<[?], offset: ?>> into !any
  call @put(%folded, %out, %c3) : (!any, memref<7x2x3xi16>, index) -> ()

  %view = memref.view %bytes[%c4][%c3] : memref<16xi8> to memref<2x?xi16>
  %viewed = memref.cast %view : memref<2x?xi16> to !any
  call @put(%viewed, %out, %c4) : (!any, memref<7x2x3xi16>, index) -> ()

  %shape = memref.alloca() : memref<2xindex>
  memref.store %c6, %shape[%c0] : memref<2xindex>
  memref.store %c4, %shape[%c1] : memref<2xindex>
  %reshaped = memref.reshape %x(%shape) : (memref<4x6xi16>, memref<2xindex>) -> memref<?x?xi16>
  %corner = memref.subview %reshaped[%c4, %c1] [%c2, %c3] [%c1, %c1] : memref<?x?xi16> to !any
  call @put(%corner, %out, %c5) : (!any, memref<7x2x3xi16>, index) -> ()

  %rows = memref.subview %x[2, 1] [2, 3] [1, 1] : memref<4x6xi16> to memref<2x3xi16, strided<[6, 1], offset: 13>>
  %last = memref.subview %out[6, 0, 0] [1, 2, 3] [1, 1, 1] : memref<7x2x3xi16> to memref<2x3xi16, strided<[3, 1], offset: 36>>
  memref.copy %rows, %last : memref<2x3xi16, strided<[6, 1], offset: 13>> to memref<2x3xi16, strided<[3, 1], offset: 36>>

  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned : !any -> memref<i16>, index, index, index, index, index
  %rank = memref.rank %turned : !any
  %all = vector.from_elements %offset, %sizes#1, %strides#0, %strides#1, %rank : vector<5xindex>
  %bits = arith.index_cast %all : vector<5xindex> to vector<5xi64>
  vector.store %bits, %fields[%c0] : memref<5xi64>, vector<5xi64>
  return
}
