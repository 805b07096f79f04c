// The position of the last pair that differs by more than `tolerance` times the larger of `floor` and the wanted
// number, or -1. An infinity and a NaN must be met exactly.
func.func @main(%wanted: memref<?x?xf64>, %found: memref<?x?xf64>, %tolerance: f64, %floor: f64) -> index {
  %c0 = arith.constant 0 : index
  %none = arith.constant -1 : index
  %wanteds = memref.collapse_shape %wanted [[0, 1]] : memref<?x?xf64> into memref<?xf64>
  %founds = memref.collapse_shape %found [[0, 1]] : memref<?x?xf64> into memref<?xf64>
  %count = memref.dim %wanteds, %c0 : memref<?xf64>
  %last = affine.for %i = 0 to %count iter_args(%before = %none) -> index {
    %a = memref.load %wanteds[%i] : memref<?xf64>
    %b = memref.load %founds[%i] : memref<?xf64>
    %size = math.absf %a : f64
    %scale = arith.maxnumf %size, %floor : f64
    %allowed = arith.mulf %scale, %tolerance : f64
    %difference = arith.subf %a, %b : f64
    %distance = math.absf %difference : f64
    %near = arith.cmpf olt, %distance, %allowed : f64
    %equal = arith.cmpf oeq, %a, %b : f64
    %a_is_nan = math.isnan %a : f64
    %b_is_nan = math.isnan %b : f64
    %both_nan = arith.andi %a_is_nan, %b_is_nan : i1
    %same = arith.ori %equal, %both_nan : i1
    %agree = arith.ori %near, %same : i1
    %after = arith.select %agree, %before, %i : index
    affine.yield %after : index
  }
  return %last : index
}
