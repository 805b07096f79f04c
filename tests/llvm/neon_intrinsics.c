// One or two intrinsics of each kind, on values at the edges. The estimates are tried at every entry of their tables.
// RUN: %S/inputs/compare %s %t -O1
// RUN: rappel compile %t.ll --target neon | FileCheck %s
// The interpreter must agree, which holds the meanings to the machine.
// RUN: rappel lower %t.ll --dialect neon --to core -o %t.mlir
// RUN: rappel eval %t.mlir --entry checksum | grep -Fwf %t.expected
#include <arm_neon.h>
#include <stdio.h>

static uint64_t hash;
#define OWN __attribute__((noinline))
#define AS(T, x) ((T)(x))
#define MIX(v) mix(AS(uint64x2_t, v))
#define MIX_HALF(v) mix(vdupq_lane_u64(AS(uint64x1_t, v), 0))

OWN static void mix(uint64x2_t v) { hash = ((hash ^ v[0]) * 0x9e3779b97f4a7c15 >> 7) + hash + v[1] * 31; }

// CHECK-LABEL: "shifts":
// CHECK-DAG: sqrshl v
// CHECK-DAG: ursra v
// CHECK-DAG: sqrshrun2 v
// CHECK-DAG: sqshlu v
// CHECK-DAG: sri v
OWN void shifts(int16x8_t a, int16x8_t b) {
  MIX(vqrshlq_s16(a, b));
  MIX(vqshlq_u8(AS(uint8x16_t, a), AS(int8x16_t, b)));
  MIX(vrsraq_n_u16(AS(uint16x8_t, a), AS(uint16x8_t, b), 3));
  MIX(vrshrq_n_u16(AS(uint16x8_t, a), 16));
  MIX(vqrshrun_high_n_s16(vqmovun_s16(b), a, 8));
  MIX(vqshluq_n_s16(a, 5));
  MIX(vsriq_n_s16(a, b, 7));
  hash += vqrshrnd_n_s64(AS(int64x2_t, a)[1], 32);
}

// CHECK-LABEL: "products":
// CHECK-DAG: sqrdmulh v{{.*}}.h[6]
// CHECK-DAG: sqdmlal2 v{{.*}}.h[1]
// CHECK-DAG: sqrdmlsh v
// CHECK-DAG: sdot v{{.*}}.4b[2]
// CHECK-DAG: pmull v
OWN void products(int16x8_t a, int16x8_t b) {
  MIX(vqrdmulhq_laneq_s16(a, b, 6));
  MIX(vqdmlal_high_laneq_s16(AS(int32x4_t, b), a, b, 1));
  MIX(vqrdmlshq_s16(a, b, a));
  MIX(vdotq_laneq_s32(AS(int32x4_t, a), AS(int8x16_t, a), AS(int8x16_t, b), 2));
  MIX(vmull_p8(AS(poly8x8_t, vget_low_s16(a)), AS(poly8x8_t, vget_low_s16(b))));
}

// CHECK-LABEL: "sums":
// CHECK-DAG: suqadd v
// CHECK-DAG: sadalp v
// CHECK-DAG: raddhn v
// CHECK-DAG: uaddlv h
OWN void sums(int16x8_t a, int16x8_t b) {
  MIX(vuqaddq_s16(a, AS(uint16x8_t, b)));
  MIX(vsqaddq_u16(AS(uint16x8_t, a), b));
  MIX(vpadalq_s16(AS(int32x4_t, a), b));
  MIX(vhsubq_s16(a, b));
  MIX(vpmaxq_s16(vclsq_s16(a), b));
  MIX_HALF(vraddhn_s16(a, b));
  hash += vaddlvq_u8(AS(uint8x16_t, a));
}

// CHECK-LABEL: "structures":
// CHECK: ld3 { v{{.*}}
// CHECK: tbx v
// CHECK: ld2 { v{{.*}} }[3]
// CHECK: st4 { v
OWN void structures(uint8_t *p) {
  uint8x16x3_t planes = vld3q_u8(p);
  MIX(vqtbx3q_u8(planes.val[1], planes, vshrq_n_u8(planes.val[0], 2)));
  uint8x16x2_t two = {{planes.val[0] + planes.val[1], -planes.val[2]}};
  two = vld2q_lane_u8(p + 9, two, 3);
  uint8x16x4_t four = {{two.val[0] ^ two.val[1], planes.val[1] * 3, ~two.val[0], vrbitq_u8(two.val[1])}};
  vst4q_u8(p, four);
}

// CHECK-LABEL: "floats":
// CHECK-DAG: frecpe v
// CHECK-DAG: frsqrts v
// CHECK-DAG: fcvtzs v{{.*}}, #9
OWN void floats(float32x4_t a, float16x8_t h) {
  MIX(vrecpeq_f32(a));
  MIX(vrsqrteq_f32(a));
  MIX(vrsqrtsq_f32(a, vrev64q_f32(a)));
  MIX(vcvtq_n_s32_f32(a, 9));
  MIX(vrecpeq_f16(h));
  MIX(vrsqrteq_f16(h));
}

OWN long long checksum(void) {
  static uint8_t bytes[64];
  int16x8_t a = {-32768, 32767, -1, 0, 1, -32768, 16384, -255}, b = {-32768, -32768, -16, 15, 16, -17, 32767, -128};
  for (int round = 0; round < 16; round++) {
    shifts(a, b);
    products(a, b);
    sums(a, b);
    vst1q_s16((int16_t *)bytes + round, a);
    structures(bytes);
    a = vextq_s16(a, a, 1) + (int16_t)(round / 8 * 12345);
    b = vextq_s16(b, b, 3) ^ (int16_t)(round / 8 * 3);
  }
  for (uint32_t entry = 0; entry < 512; entry += 4) {
    uint32x4_t leading = (uint32x4_t){0, 1, 2, 3} + entry;
    uint16x4_t half = vmovn_u32(leading);
    MIX(vrecpeq_u32(leading << 23));
    MIX(vrsqrteq_u32(leading << 23));
    // The halves are the denormals and the largest numbers.
    floats(AS(float32x4_t, (leading << 15) + 0x3f000000), AS(float16x8_t, vcombine_u16(half << 1, (half << 3) + 0x6c00)));
  }
  return hash;
}

int main(void) { printf("%lld\n", checksum()); }
