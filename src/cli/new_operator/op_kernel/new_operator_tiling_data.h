// What tiling hands to the kernel. Lengths count elements.
#pragma once

#include <cstdint>

struct NewOperatorTilingData {
  int64_t length;
  int64_t coreLength;  // The last core may have less.
  uint32_t tileLength;
  float alpha;
};
