#include "kernel_operator.h"

__global__ __aicore__ void too_many_arguments(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {}

__global__ __aicore__ void no_tiling_struct(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
}

__global__ __aicore__ void no_blocks(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR) {}
