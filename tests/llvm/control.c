// Variadic functions, the stack, jumps of every kind, and blocks of memory.
// RUN: %S/inputs/compare %s %t -O0 -O1 -Os
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void say(const char *format, ...) {
  va_list first, second;
  va_start(first, format);
  va_copy(second, first);
  char text[vsnprintf(0, 0, format, first) + 1];
  vsnprintf(text, sizeof text, format, second);
  va_end(first), va_end(second);
  puts(text);
}

__attribute__((noinline)) static long total(const int *numbers, int count) { return count ? *numbers + total(numbers + 1, count - 1) : 0; }

static long growing(int rounds) {
  long sum = 0;
  int *earlier = 0;
  for (int n = 1; n < rounds; n++) {
    _Alignas(64) int numbers[n];
    for (int i = 0; i < n; i++) numbers[i] = i * n;
    sum += total(numbers, n) + (long)numbers % 64;
  }
  for (int n = 0; n < 3; n++) {
    int *fresh = alloca(sizeof *fresh);
    *fresh = n;
    sum += earlier ? 100 * *earlier : 0;
    earlier = fresh;
  }
  return sum;
}

static int interpret(const char *code) {
  static void *const labels[] = {&&stop, &&twice, &&more};
  static const int distances[] = {&&stop - &&stop, &&twice - &&stop, &&more - &&stop};
  int value = 1;
  goto *labels[*code++ - '0'];
twice:
  value *= 2;
  goto *(&&stop + distances[*code++ - '0']);
more:
  value += 3;
  goto *labels[*code++ - '0'];
stop:
  return value;
}

static jmp_buf escape;
__attribute__((noinline)) static long next(long x) { return x * 3 + 1; }
__attribute__((noinline)) static void leave(long x) { longjmp(escape, x % 5 + 1); }

// What is dead on the way to `longjmp` must still be there when `setjmp` returns again.
#define TWELVE(f) f(a) f(b) f(c) f(d) f(e) f(g) f(h) f(i) f(j) f(k) f(l) f(m)
#define KEEP(v) long v = x = next(x);
#define AGAIN(v) long v##2 = x = next(x);
#define OLD(v) ^ next(v)
#define NEW(v) ^ next(v##2)
static long twice_returned(long x) {
  TWELVE(KEEP)
  if (setjmp(escape)) return 0 TWELVE(OLD);
  TWELVE(AGAIN)
  leave(0 TWELVE(NEW));
  return 0;
}

static unsigned char bytes[400];
#define BLOCKS(n) memcpy(bytes + 200, bytes + 3, n), memmove(bytes + 5, bytes + 2, n), memset(bytes + 201 + n % 9, n + one, n / 2), \
                  memmove(bytes + 190, bytes + 199, n), digest();
__attribute__((noinline)) static void digest(void) {
  unsigned hash = 0;
  for (int i = 0; i < 400; i++) hash = hash * 31 + bytes[i], bytes[i] = i + hash;
  printf(" %x", hash);
}

int main(int one, char **argv) {
  say("%d %g %s %ld %c %f %d %d %d %d %g %g %g %g %g %g %g %Lg %d", 1, 2.5, "three", 4L, '5', 6.0, 7, 8, 9, 10, 1., 2., 3., 4., 5., 6., 7., 8.L, 9);
  say("%ld %d %ld", growing(5 + one), interpret("12121120" + one), twice_returned(one));
  BLOCKS(0) BLOCKS(1) BLOCKS(3) BLOCKS(7) BLOCKS(12) BLOCKS(15) BLOCKS(23) BLOCKS(47) BLOCKS(128) BLOCKS(150) BLOCKS(one)
}
