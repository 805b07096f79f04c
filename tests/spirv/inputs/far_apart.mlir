// The position of the last pair that differs by more than `tolerance` times the larger of 1 and the wanted number,
// or -1. An infinity and a NaN must be met exactly.
func.func @main(%wanted: memref<20x25xf64>, %found: memref<20x25xf64>, %tolerance: f64) -> index {
  %one = arith.constant 1.0 : f64
  %none = arith.constant -1 : index
  %wanteds = memref.collapse_shape %wanted [[0, 1]] : memref<20x25xf64> into memref<500xf64>
  %founds = memref.collapse_shape %found [[0, 1]] : memref<20x25xf64> into memref<500xf64>
  %last = affine.for %i = 0 to 500 iter_args(%before = %none) -> index {
    %a = memref.load %wanteds[%i] : memref<500xf64>
    %b = memref.load %founds[%i] : memref<500xf64>
    %size = math.absf %a : f64
    %scale = arith.maxnumf %size, %one : f64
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
