// Inline assembly with registers, immediates, memory, ties and clobbers, and assembly outside any function.
// RUN: %S/inputs/compare %s %t -O0 -O2
// RUN: rappel compile %t.ll --target neon -o %t.s
// RUN: rappel compile %t.ll --target neon --stop-after allocate | rappel compile - | diff %t.s -
#include <stdio.h>

typedef int v4 __attribute__((vector_size(16)));
__asm__(".globl seven\n.type seven, %function\nseven: mov w0, #7\nret");
int seven(void);

static inline long count_down(long n) {
  long steps = 0;
  __asm__("again%=: add %1, %1, #2\nsubs %0, %0, #1\nb.ne again%=" : "+r"(n), "+r"(steps) : : "cc");
  return steps;
}

__attribute__((noinline)) static long trample(long x) {
  __asm__ volatile("mov x19, #0\nmov x20, #0\nmovi d8, #0" : : : "x19", "w20", "d8");
  return x + 1;
}

static void write_directly(const char *text, long length) {
  register long number __asm__("x8") = 64, first __asm__("x0") = 1, third __asm__("x2") = length;
  register const char *second __asm__("x1") = text;
  __asm__ volatile("svc #0" : "+r"(first) : "r"(number), "r"(second), "r"(third) : "memory");
}

int main(int one, char **argv) {
  write_directly("direct\n", 7);
  int sum, cell = 5, copy;
  long early;
  char byte = one + 40;
  double half = one / 2.0, twice;
  v4 lanes = {one, 2, 3, 4};
  __asm__("add %w0, %w1, %2" : "=r"(sum) : "r"(one), "I"(100));
  __asm__("mov %0, #1\nadd %0, %0, %1\nadd %0, %0, %1" : "=&r"(early) : "r"(10L * one));
  __asm__("ldr w9, %1\nadd w9, w9, #1\nstr w9, %0" : "=m"(copy) : "Q"(cell) : "x9");
  __asm__("fadd %d0, %d1, %d1" : "=w"(twice) : "w"(half));
  __asm__("add %0.4s, %0.4s, %0.4s" : "+w"(lanes));
  __asm__("add %w0, %w0, #1" : "+r"(byte));
  __asm__("" : "+r"(sum));
  __asm__ volatile("" : : : "memory");
  long kept = seven() * one, steps = count_down(3 * one) + count_down(4 * one), after = trample(kept);
  printf("%d %ld %d %g %d %d %d %ld %ld %ld %g\n", sum, early, copy, twice, lanes[0], lanes[3], byte, kept, steps, after, half);
}
