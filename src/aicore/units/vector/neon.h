// NEON's header and Ascend C both declare `float16_t` and `bfloat16_t` globally. A file that needs
// both includes this before Highway, and NEON's two types get other names.
#pragma once

#ifdef __aarch64__
#define float16_t neon_float16_t
#define bfloat16_t neon_bfloat16_t
#include <arm_neon.h>
#undef float16_t
#undef bfloat16_t
#endif
