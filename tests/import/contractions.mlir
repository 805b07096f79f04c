// Floats round as upstream's do, which adds the accumulator first or last according to the order of the iterators.
#matmul = {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
  affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}
#reduction_first = {iterator_types = ["reduction", "parallel", "parallel"], indexing_maps = [
  affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (k, n)>, affine_map<(k, m, n) -> (n, m)>]}
#by_rows = {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
  affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]}
#dot = {iterator_types = ["reduction", "reduction"], indexing_maps = [
  affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>]}
!a = vector<2x5xf32>
!b = vector<5x2xf32>
!c = vector<2x2xf32>
func.func @kernel(%x: memref<2x5xf32>, %y: memref<5x2xf32>, %out: memref<5x2x2xf32>, %dot: memref<f32>,
                  %bytes: memref<2x8xi16>, %ints: memref<2x2xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %pad = ub.poison : f32
  %a = vector.transfer_read %x[%c0, %c0], %pad : memref<2x5xf32>, !a
  %b = vector.transfer_read %y[%c0, %c0], %pad : memref<5x2xf32>, !b
  %c = vector.transfer_read %out[%c0, %c0, %c0], %pad : memref<5x2x2xf32>, !c
  %0 = vector.contract #matmul %a, %b, %c : !a, !b into !c
  %1 = vector.contract #reduction_first %a, %b, %c : !a, !b into !c
  %mask = vector.create_mask %c2, %c2, %c3 : vector<2x2x5xi1>
  %2 = vector.mask %mask { vector.contract #matmul %a, %b, %c : !a, !b into !c } : vector<2x2x5xi1> -> !c
  %u = vector.extract %b[0] : vector<2xf32> from !b
  %v = vector.extract %b[4] : vector<2xf32> from !b
  %3 = vector.outerproduct %u, %v, %c : vector<2xf32>, vector<2xf32>
  %4 = vector.outerproduct %u, %v, %c {kind = #vector.kind<maximumf>} : vector<2xf32>, vector<2xf32>
  vector.transfer_write %0, %out[%c0, %c0, %c0] : !c, memref<5x2x2xf32>
  vector.transfer_write %1, %out[%c1, %c0, %c0] : !c, memref<5x2x2xf32>
  vector.transfer_write %2, %out[%c2, %c0, %c0] : !c, memref<5x2x2xf32>
  vector.transfer_write %3, %out[%c3, %c0, %c0] : !c, memref<5x2x2xf32>
  vector.transfer_write %4, %out[%c4, %c0, %c0] : !c, memref<5x2x2xf32>
  %start = memref.load %dot[] : memref<f32>
  %total = vector.contract #dot %a, %b, %start : !a, !b into f32
  memref.store %total, %dot[] : memref<f32>

  %zero = arith.constant 0 : i16
  %rows = vector.transfer_read %bytes[%c0, %c0], %zero : memref<2x8xi16>, vector<2x8xi16>
  %sums = vector.transfer_read %ints[%c0, %c0], %zero : memref<2x2xi16>, vector<2x2xi16>
  %gram = vector.contract #by_rows %rows, %rows, %sums : vector<2x8xi16>, vector<2x8xi16> into vector<2x2xi16>
  vector.transfer_write %gram, %ints[%c0, %c0] : vector<2x2xi16>, memref<2x2xi16>
  return
}
