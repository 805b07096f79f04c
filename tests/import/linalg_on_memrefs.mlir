// Named and generic `linalg` ops on memrefs.
func.func @kernel(%image: memref<4x4xi16>, %filter: memref<2x2xi16>, %out: memref<3x3xi16>, %v: memref<3xi16>, %w: memref<3xi16>) {
  linalg.conv_2d ins(%image, %filter : memref<4x4xi16>, memref<2x2xi16>) outs(%out : memref<3x3xi16>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : memref<3xi16>) {
  ^each(%old: i16):
    %i = linalg.index 0 : index
    %step = arith.index_cast %i : index to i16
    linalg.yield %step : i16
  }
  linalg.matvec ins(%out, %v : memref<3x3xi16>, memref<3xi16>) outs(%w : memref<3xi16>)
  return
}
