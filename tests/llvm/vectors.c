// Vector extensions, and the loops that clang vectorizes: with reductions, masks, and vectors of pointers.
// RUN: %S/inputs/compare %s %t -O0 -O3
#include <stdint.h>
#include <stdio.h>

typedef int v4 __attribute__((ext_vector_type(4)));
typedef float f3 __attribute__((ext_vector_type(3)));
typedef short s16 __attribute__((ext_vector_type(16)));
typedef _Bool b8 __attribute__((ext_vector_type(8)));
#define OWN __attribute__((noinline))

OWN v4 mixed(v4 a, v4 b, int at) {
  v4 c = a.wzyx * b + (a > b);
  c[at] = b[3 - at] / a.x;
  return __builtin_elementwise_max(c, __builtin_shufflevector(a, b, 0, 7, 2, 5)) << (b & 3);
}
OWN f3 turned(f3 a) { return a.yzx * a + 1; }
OWN int reduced(const s16 *s, b8 *flags) {
  *flags = __builtin_convertvector(s->lo > s->hi, b8);
  return __builtin_reduce_add(*s) + __builtin_reduce_min(*s) + (*flags)[3];
}
OWN void point(int **pointers, int *base, int n) { for (int i = 0; i < n; i++) pointers[i] = base + 2 * i; }
OWN int present(int **pointers, int *other, int n) { int c = 0; for (int i = 0; i < n; i++) c += pointers[i] != other; return c; }
OWN int any_large(const uint8_t *p, int n) { int any = 0; for (int i = 0; i < n; i++) any = p[i] > 250 ? 1 : any; return any; }
OWN void grey(uint8_t *restrict to, const uint8_t *from, int n) {
  for (int i = 0; i < n; i++) to[i] = (77 * from[3 * i] + 150 * from[3 * i + 1] + 29 * from[3 * i + 2]) >> 8;
}
OWN void swapped(uint32_t *p, int n) { for (int i = 0; i < n; i++) p[i] = __builtin_bswap32(__builtin_rotateleft32(p[i], 7)) ^ __builtin_bitreverse32(p[i]); }

int main(int one, char **argv) {
  v4 c = mixed((v4){3, -4, 5, 60}, (v4){9, 80, -7, 6}, one);
  f3 f = turned((f3){1, 2, 3.5});
  s16 s;
  b8 flags;
  for (int i = 0; i < 16; i++) s[i] = i * i % 11 - 4;
  printf("%d %d %d %d %g %g %g %d", c.x, c.y, c.z, c.w, f.x, f.y, f.z, reduced(&s, &flags));
  printf(" %d\n", *(uint8_t *)&flags);
  int numbers[80], *pointers[37];
  uint8_t colours[300], greys[100];
  uint32_t words[50], hash = 0;
  for (int i = 0; i < 300; i++) colours[i] = i * 7, words[i % 50] = i * 0x01234567u;
  point(pointers, numbers, 36 + one), grey(greys, colours, 98 + one), swapped(words, 49 + one);
  for (int i = 0; i < 99; i++) hash = hash * 31 + greys[i] + words[i % 50];
  printf("%d %d %d %x\n", present(pointers, numbers + 6, 36 + one), any_large(colours, 33 + one), any_large(colours, 99 + one), hash);
}
