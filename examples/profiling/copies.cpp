// Eight ways for 48 cores to read 302 MB. The profiler's model was not fitted to their published
// times, so docs/profiler.md uses them to show its error.
//
//   jumar run --profile copies.json examples/profiling/copies.cpp
#include "kernel_operator.h"
#include "tikicpulib.h"

using namespace AscendC;

constexpr uint32_t CORES = 48, ROWS = 12288, ROW_BYTES = 24576;

struct Reading {
  uint16_t tileRows;
  uint32_t tileBytes;
  uint32_t skew = 0;    // added to the pitch of the rows
  uint32_t passes = 1;  // over each part
  uint32_t parts = 1;
  bool shared = false;  // every core reads the rows of core 0
  bool staggered = false;
};

constexpr Reading READINGS[] = {
    {1, 128},                         // 0: 128 B for each call
    {64, 128},                        // 1: 64 rows of 128 B
    {64, 2048},                       // 2: 64 rows of 2048 B
    {64, 2048, 2},                    // 3: the same, with misaligned rows
    {64, 2048, 0, 4},                 // 4: four passes
    {64, 2048, 0, 4, 4},              // 5: four passes over parts that fit L2
    {64, 2048, 0, 1, 1, true},        // 6: all cores on the same addresses
    {64, 2048, 0, 1, 1, true, true},  // 7: the same, each in its own order
};

__global__ __aicore__ void read_all(GM_ADDR x, Reading reading) {
  GlobalTensor<uint8_t> xGm;
  xGm.SetGlobalBuffer(x);
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 192 * 1024);

  const uint32_t pitch = ROW_BYTES + reading.skew;
  const uint32_t columns = ROW_BYTES / reading.tileBytes;
  const uint32_t tiles = ROWS / CORES / reading.tileRows * columns / reading.parts;
  const uint32_t slots = 192 * 1024 / (reading.tileRows * reading.tileBytes);
  const uint64_t firstRow = reading.shared ? 0 : GetBlockIdx() * (ROWS / CORES);
  const DataCopyExtParams rows{reading.tileRows, reading.tileBytes, pitch - reading.tileBytes, 0,
                               0};
  uint32_t calls = 0;
  for (uint32_t step = 0; step < reading.parts * reading.passes; ++step) {
    for (uint32_t i = 0; i < tiles; ++i) {
      const uint32_t tile =
          step / reading.passes * tiles + (reading.staggered ? (i + GetBlockIdx()) % tiles : i);
      const uint64_t row = firstRow + tile / columns * reading.tileRows;
      const uint32_t slot = calls++ % slots;
      if (slot == 0) PipeBarrier<PIPE_MTE2>();
      DataCopyPad(buffer.Get<uint8_t>()[slot * reading.tileRows * reading.tileBytes],
                  xGm[row * pitch + tile % columns * reading.tileBytes], rows, {});
    }
  }
}

int main() {
  auto* x = (GM_ADDR)GmAlloc(uint64_t{ROWS} * (ROW_BYTES + 2));
  for (int key = 0; key < 8; ++key) {
    ICPU_SET_TILING_KEY(key);
    ICPU_RUN_KF(read_all, CORES, x, READINGS[key]);
  }
  GmFree(x);
}
