// Fades one signal into another. The `fixed` ops stand among upstream ones, and their type is carried by a function.
func.func private @sample(%signal: memref<4xi16>, %i: index) -> !fixed.q<8> {
  %raw = memref.load %signal[%i] : memref<4xi16>
  %sample = "fixed.from_bits"(%raw) : (i16) -> !fixed.q<8>
  return %sample : !fixed.q<8>
}

func.func @mix(%from: memref<4xi16>, %to: memref<4xi16>, %raw_share: i16) {
  %share = "fixed.from_bits"(%raw_share) : (i16) -> !fixed.q<15>
  affine.for %i = 0 to 4 {
    %a = func.call @sample(%from, %i) : (memref<4xi16>, index) -> !fixed.q<8>
    %b = func.call @sample(%to, %i) : (memref<4xi16>, index) -> !fixed.q<8>
    %mixed = "fixed.lerp"(%a, %b, %share) : (!fixed.q<8>, !fixed.q<8>, !fixed.q<15>) -> !fixed.q<8>
    %raw = "fixed.to_bits"(%mixed) : (!fixed.q<8>) -> i16
    affine.store %raw, %from[%i] : memref<4xi16>
  }
  return
}
