// The integer ops of `arith` and `math`, with divisors and shifts that keep them defined.
!v = vector<4xi16>
!out = memref<27x4xi16>
func.func @kernel(%x: memref<4xi16>, %y: memref<4xi16>, %out: memref<27x4xi16>) {
  %c0 = arith.constant 0 : index
  %a = vector.load %x[%c0] : memref<4xi16>, vector<4xi16>
  %b = vector.load %y[%c0] : memref<4xi16>, vector<4xi16>
  %d = arith.constant dense<[7, -7, 2, -300]> : !v
  %s = arith.constant dense<[0, 1, 9, 15]> : !v
  %sum, %carry = arith.addui_extended %a, %b : !v, vector<4xi1>
  %signed:2 = arith.mulsi_extended %a, %b : !v
  %unsigned:2 = arith.mului_extended %a, %b : !v
  %0 = arith.addi %a, %b : !v
  %1 = arith.subi %a, %b : !v
  %2 = arith.muli %a, %b : !v
  %3 = arith.andi %a, %b : !v
  %4 = arith.ori %a, %b : !v
  %5 = arith.xori %a, %b : !v
  %6 = arith.minsi %a, %b : !v
  %7 = arith.minui %a, %b : !v
  %8 = arith.maxsi %a, %b : !v
  %9 = arith.maxui %a, %b : !v
  %10 = arith.divsi %a, %d : !v
  %11 = arith.divui %a, %d : !v
  %12 = arith.remsi %a, %d : !v
  %13 = arith.remui %a, %d : !v
  %14 = arith.ceildivsi %a, %d : !v
  %15 = arith.ceildivui %a, %d : !v
  %16 = arith.floordivsi %a, %d : !v
  %17 = arith.shli %a, %s : !v
  %18 = arith.shrsi %a, %s : !v
  %19 = arith.shrui %a, %s : !v
  %20 = math.absi %a : !v
  %21 = math.ctlz %a : !v
  %22 = math.cttz %a : !v
  %23 = math.ctpop %a : !v
  %24 = arith.select %carry, %sum, %d : vector<4xi1>, !v
  %25 = arith.xori %signed#0, %signed#1 : !v
  %26 = arith.xori %unsigned#0, %unsigned#1 : !v
  affine.vector_store %0, %out[0, 0] : !out, !v
  affine.vector_store %1, %out[1, 0] : !out, !v
  affine.vector_store %2, %out[2, 0] : !out, !v
  affine.vector_store %3, %out[3, 0] : !out, !v
  affine.vector_store %4, %out[4, 0] : !out, !v
  affine.vector_store %5, %out[5, 0] : !out, !v
  affine.vector_store %6, %out[6, 0] : !out, !v
  affine.vector_store %7, %out[7, 0] : !out, !v
  affine.vector_store %8, %out[8, 0] : !out, !v
  affine.vector_store %9, %out[9, 0] : !out, !v
  affine.vector_store %10, %out[10, 0] : !out, !v
  affine.vector_store %11, %out[11, 0] : !out, !v
  affine.vector_store %12, %out[12, 0] : !out, !v
  affine.vector_store %13, %out[13, 0] : !out, !v
  affine.vector_store %14, %out[14, 0] : !out, !v
  affine.vector_store %15, %out[15, 0] : !out, !v
  affine.vector_store %16, %out[16, 0] : !out, !v
  affine.vector_store %17, %out[17, 0] : !out, !v
  affine.vector_store %18, %out[18, 0] : !out, !v
  affine.vector_store %19, %out[19, 0] : !out, !v
  affine.vector_store %20, %out[20, 0] : !out, !v
  affine.vector_store %21, %out[21, 0] : !out, !v
  affine.vector_store %22, %out[22, 0] : !out, !v
  affine.vector_store %23, %out[23, 0] : !out, !v
  affine.vector_store %24, %out[24, 0] : !out, !v
  affine.vector_store %25, %out[25, 0] : !out, !v
  affine.vector_store %26, %out[26, 0] : !out, !v
  return
}
