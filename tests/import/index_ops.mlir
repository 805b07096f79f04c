// The ops of `index`, and a memref that holds them.
func.func @kernel(%x: memref<2xi64>, %out: memref<28xi64>) {
  %x0 = affine.load %x[0] : memref<2xi64>
  %x1 = affine.load %x[1] : memref<2xi64>
  %a = index.casts %x0 : i64 to index
  %b = arith.index_cast %x1 : i64 to index
  %d = index.constant 7
  %narrow = index.casts %a : index to i8
  %wide = arith.index_castui %b : index to i128
  %less = index.cmp slt(%a, %b)
  %below = index.cmp ule(%a, %b)
  %true = index.bool.constant true
  %0 = index.add %a, %b
  %1 = index.sub %a, %b
  %2 = index.mul %a, %b
  %3 = index.and %a, %b
  %4 = index.or %a, %b
  %5 = index.xor %a, %b
  %6 = index.mins %a, %b
  %7 = index.minu %a, %b
  %8 = index.maxs %a, %b
  %9 = index.maxu %a, %b
  %10 = index.divs %a, %d
  %11 = index.divu %a, %d
  %12 = index.rems %a, %d
  %13 = index.remu %a, %d
  %14 = index.ceildivs %a, %d
  %15 = index.ceildivu %a, %d
  %16 = index.floordivs %a, %d
  %17 = index.shl %a, %d
  %18 = index.shrs %a, %d
  %19 = index.shru %a, %d
  %20 = index.sizeof
  %21 = index.castu %narrow : i8 to index
  %22 = index.casts %narrow : i8 to index
  %23 = arith.index_castui %narrow : i8 to index
  %24 = index.castu %less : i1 to index
  %25 = index.castu %below : i1 to index
  %26 = index.castu %true : i1 to index
  %27 = arith.index_cast %wide : i128 to index
  %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13,
    %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27 : vector<28xindex>
  %held = memref.alloca() : memref<28xindex>
  affine.vector_store %all, %held[0] : memref<28xindex>, vector<28xindex>
  affine.for %i = 0 to 28 {
    %one = affine.load %held[%i] : memref<28xindex>
    %bits = index.castu %one : index to i64
    affine.store %bits, %out[%i] : memref<28xi64>
  }
  return
}
