#include <arm_neon.h>

uint8x16_t smooth(const uint8_t *row) { return vrhaddq_u8(vld1q_u8(row), vld1q_u8(row + 1)); }
