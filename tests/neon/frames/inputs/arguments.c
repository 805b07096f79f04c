#include <assert.h>

typedef int v4 __attribute__((vector_size(16)));
typedef char s8 __attribute__((vector_size(8)));
typedef __int128 wide;

#define PARAMETERS                                                                                                 \
  char b0, double d0, wide w0, short h0, v4 v0, int i0, float f0, long l0, wide w1, long l1, char b1, float f1,    \
      double d1, s8 s0, double d2, float f2, float f3, v4 v1, wide w2, double d3, short h1, s8 s1
#define WIDE(n) ((wide)(n) << 64 | 100 + (n))

wide pass_on(PARAMETERS, int *vector, double *difference);

wide take_all(PARAMETERS) {
  assert(b0 == 2 && b1 == 1 && h0 == -4 && h1 == 3 && i0 == -5 && l0 == 7 && l1 == 6);
  assert(w0 == WIDE(9) && w1 == WIDE(10) && w2 == WIDE(8));
  assert(f0 == 1.5 && f1 == 2.5 && f2 == 3.5 && f3 == 0.5);
  assert(d0 == 1.25 && d1 == 2.25 && d2 == 3.25 && d3 == 0.25);
  assert(v0[0] == 50 && v0[3] == 80 && v1[0] == 1 && v1[3] == 4);
  assert(s0[0] == 21 && s0[7] == 28 && s1[0] == 11 && s1[7] == 18);
  // A callee may overwrite the upper halves of these.
  asm volatile("mov v8.d[1], xzr; mov v9.d[1], xzr; mov v10.d[1], xzr; mov v11.d[1], xzr");
  return WIDE(20);
}

int main(void) {
  int vector[4];
  double difference;
  wide sum = pass_on(1, 0.25, WIDE(8), 3, (v4){1, 2, 3, 4}, -5, 0.5, 6, WIDE(9), 7, 2, 1.5, 1.25,
                     (s8){11, 12, 13, 14, 15, 16, 17, 18}, 2.25, 2.5, 3.5, (v4){50, 60, 70, 80}, WIDE(10), 3.25, -4,
                     (s8){21, 22, 23, 24, 25, 26, 27, 28}, vector, &difference);
  assert(sum == WIDE(20) + WIDE(8) && difference == -3 && vector[0] == -49 && vector[3] == -76);
}
