// More live vectors than registers, carried around a loop and across a call, in a frame beyond any short offset.

func.func private @spread(%table: memref<20000xi32>, %seed: i32) attributes {no_inline} {
  %last = arith.constant 19999 : index
  memref.store %seed, %table[%last] : memref<20000xi32>
  return
}

func.func @kernel(%data: memref<160xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %last = arith.constant 19999 : index
  %table = memref.alloca() {alignment = 128} : memref<20000xi32>
  %start = vector.load %data[%c0] : memref<160xi32>, vector<160xi32>
  %end = scf.for %round = %c0 to %c5 step %c1 iter_args(%lanes = %start) -> vector<160xi32> {
    %seed = vector.extract %lanes[77] : i32 from vector<160xi32>
    func.call @spread(%table, %seed) : (memref<20000xi32>, i32) -> ()
    %factor = memref.load %table[%last] : memref<20000xi32>
    %factors = vector.broadcast %factor : i32 to vector<160xi32>
    %scaled = arith.muli %lanes, %factors : vector<160xi32>
    %next = arith.addi %scaled, %start : vector<160xi32>
    scf.yield %next : vector<160xi32>
  }
  vector.store %end, %data[%c0] : memref<160xi32>, vector<160xi32>
  return
}
