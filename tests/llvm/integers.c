// The integer intrinsics, bit fields, and integers of odd and wide sizes, on extreme and random values.
// RUN: %S/inputs/compare %s %t -O0 -O2
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;
static u128 hash;
__attribute__((noinline)) static void mix(u128 value) { hash = (hash ^ value ^ hash >> 67) * 0x9e3779b97f4a7c15; }

#define OVERFLOWS(T) { \
  T r; \
  mix(__builtin_add_overflow((T)a, (T)b, &r)), mix(r); \
  mix(__builtin_sub_overflow((T)a, (T)b, &r)), mix(r); \
  mix(__builtin_mul_overflow((T)a, (T)b, &r)), mix(r); \
}
static void overflows(u128 a, u128 b) {
  OVERFLOWS(int8_t) OVERFLOWS(uint16_t) OVERFLOWS(int32_t) OVERFLOWS(uint32_t) OVERFLOWS(int64_t) OVERFLOWS(uint64_t)
  OVERFLOWS(u128) OVERFLOWS(__int128)
  int64_t mixed;
  mix(__builtin_mul_overflow((uint64_t)a, (int64_t)b, &mixed)), mix(mixed);
}

#define TURNS(n) \
  mix(__builtin_rotateleft##n(a, b)), mix(__builtin_rotateright##n(a, b)), mix(__builtin_rotateleft##n(a, 5)); \
  mix(__builtin_rotateright##n(a, 3)), mix(__builtin_bitreverse##n(a));
static void bits(u128 a, u128 b) {
  TURNS(8) TURNS(16) TURNS(32) TURNS(64)
  mix(__builtin_bswap16(a)), mix(__builtin_bswap32(a)), mix(__builtin_bswap64(a));
  mix(__builtin_clzg(a, 128)), mix(__builtin_ctzg((uint32_t)a, 32)), mix(__builtin_popcountg(b));
  mix(__builtin_parity(a)), mix(__builtin_ffsll(b)), mix(__builtin_clrsb(a));
}

static void saturating(u128 a, u128 b) {
  mix(__builtin_elementwise_add_sat((int32_t)a, (int32_t)b)), mix(__builtin_elementwise_sub_sat((uint64_t)a, (uint64_t)b));
  mix(__builtin_elementwise_add_sat(a, b)), mix(__builtin_elementwise_sub_sat((__int128)a, (__int128)b));
  mix(((int)a > (int)b) - ((int)a < (int)b)), mix((a > b) - (a < b));
}

static void wide(u128 a, u128 b) {
  mix(a / (b | 1)), mix(a % (b | 1)), mix((__int128)a / (__int128)(b >> 1 | 1)), mix(a << (b & 127)), mix((__int128)a >> (b & 127));
  mix((u128)((double)(a >> 1) / 3)), mix((int64_t)((float)(__int128)a * 0x1p-70f));
  unsigned _BitInt(37) odd = a;
  mix(odd * (unsigned _BitInt(37))b >> 3), mix((_BitInt(100))a >> 7);
}

struct __attribute__((packed)) Fields { unsigned low : 5; int middle : 19; char gap; uint64_t high : 41; int : 0; long last : 50; };
__attribute__((noinline)) static void change(struct Fields *f, uint64_t b) { f->middle = b, f->high += b, f->last ^= b; }
static void fields(u128 a, u128 b) {
  struct Fields f[2];
  for (int i = 0; i < 2; i++) f[i].low = a, f[i].middle = a >> 9, f[i].gap = 7, f[i].high = a >> 20, f[i].last = a >> 3;
  change(f, b);
  for (int i = 0; i < 2; i++) mix(f[i].low), mix(f[i].middle), mix(f[i].gap), mix(f[i].high), mix(f[i].last);
}

int main(void) {
  u128 values[24] = {0, 1, 2, -1, 127, 128, 0x7fffffff, 0x80000000, INT64_MAX, (u128)INT64_MIN, (u128)1 << 127, ~((u128)1 << 127)};
  for (int i = 12; i < 24; i++) mix(i), values[i] = hash;
  void (*volatile groups[])(u128, u128) = {overflows, bits, saturating, wide, fields};
  for (int group = 0; group < 5; group++) {
    hash = 1;
    for (int i = 0; i < 24 * 24; i++) groups[group](values[i / 24], values[i % 24]);
    printf("%d %016lx\n", group, (uint64_t)(hash >> 60));
  }
}
