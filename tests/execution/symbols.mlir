// Globals, odd names, and calls of every kind keep their meaning through each printed stage.

memref.global "private" constant @"primes \"é\"" : memref<4xi32> = dense<[2, 3, 5, 7]>
memref.global @total : memref<1000xi32> = dense<0>

func.func private @"a b"(%a: i32, %b: i32, %c: i32, %d: i32, %e: i32, %f: i32, %g: i32, %h: i32, %i: i32, %j: i32) -> i32
    attributes {no_inline} {
  %difference = arith.subi %j, %i : i32
  %sum = arith.addi %difference, %a : i32
  return %sum : i32
}

func.func private @twice(%a: i32) -> i32 {
  %sum = arith.addi %a, %a : i32
  return %sum : i32
}

func.func private @apply(%function: (i32) -> i32, %a: i32) -> i32 attributes {no_inline} {
  %result = call_indirect %function(%a) : (i32) -> i32
  return %result : i32
}

// CALL: --arg 3 --arg 100
func.func @kernel(%at: index, %a: i32) -> (i32, i32) {
  %primes = memref.get_global @"primes \"é\"" : memref<4xi32>
  %totals = memref.get_global @total : memref<1000xi32>
  %prime = memref.load %primes[%at] : memref<4xi32>
  %zero = memref.load %totals[%at] : memref<1000xi32>
  %first = call @"a b"(%a, %a, %a, %a, %a, %a, %a, %a, %zero, %prime) : (i32, i32, i32, i32, i32, i32, i32, i32, i32, i32) -> i32
  %twice = func.constant @twice : (i32) -> i32
  %second = call @apply(%twice, %first) : ((i32) -> i32, i32) -> i32
  return %first, %second : i32, i32
}
