// The float intrinsics, complex numbers, and `long double`.
// RUN: FLAGS=-fno-math-errno %S/inputs/compare %s %t -O0 -O2
#include <complex.h>
#include <math.h>
#include <stdio.h>

#define CLASSES(x) printf(" %d%d%d%d%d%d%d", fpclassify(x), !!signbit(x), isnormal(x), !!isinf(x), \
                          __builtin_isfpclass(x, 0x204), __builtin_isfpclass(x, 0x0b0), __builtin_isfpclass(x, 0x04a))
#define ORDER(a, b) printf(" %d%d%d%d%d%d%d%d%d", a == b, a != b, a < b, a <= b, a > b, !(a >= b), isunordered(a, b), \
                           islessgreater(a, b), !islessgreater(a, b))

// The sign of a computed NaN is open.
__attribute__((noinline)) static void show(long double x) { x != x ? printf(" nan") : printf(" %La", x); }

__attribute__((noinline)) static void doubles(double a, double b) {
  int exponent;
  double whole;
  CLASSES(a), CLASSES((float)a), ORDER(a, b);
  show(a * b + 1), show(fmod(a, b)), show(copysign(a, b)), show(fmin(a, 3)), show(rint(a)), show(round(a)), show(truncf(a));
  show(ldexp(a, 3)), show(__builtin_powi(a, (int)fmin(fmax(b, -3), 4))), show(modf(a, &whole)), show(whole);
  if (fabs(a) < 1e9) show(frexp(a, &exponent)), printf(" %d %ld %ld", exponent, lround(a), lrint(a));
  show((_Float16)a * (_Float16)b), show(creal((a + 2 * I) * (b + I))), show(cimagf(((float)a + 2 * I) / (3 + (float)b * I)));
}

__attribute__((noinline)) static void quads(long double a, long double b) {
  CLASSES(a), ORDER(a, b);
  show(a + b), show(a - b), show(a * b), show(a / b), show(-a), show(fabsl(a)), show(copysignl(a, b)), show(floorl(a));
  show((float)a), show((double)(a / 3)), show(sqrtl(fabsl(b))), show(fmaxl(a, 2));
  if (fabsl(a) < 1e9) show((int)a), show((unsigned long)fabsl(a)), show((__int128)(a * 0x1p80L));
}

static const long double third = 1.0L / 3;
volatile double values[] = {0, -0.0, 2.5, -7.5, 1e-310, 1e300, -INFINITY, NAN};

int main(void) {
  for (int i = 0; i < 64; i++) {
    doubles(values[i / 8], values[i % 8]);
    quads(values[i / 8], values[i % 8] * third);
    puts("");
  }
}
