// The routes of DataCopy into L1 and the two tables, and InitConstValue.
#include <fmt/core.h>

#include <cstring>

#include "aicore/machine/stray.h"
#include "aicore/units/cube/region.h"
#include "jumar/float16.h"

namespace jumar::aicore::cube {
namespace {

/// Unless it holds a count of elements, `rows` has 32 bytes for each of the table's own units.
void copy_to_table(const LocalView& to, const LocalView& from, const Rows& rows, Loc loc) {
  if (!runs("DataCopy", loc) || rows.count == 0 || rows.bytes == 0) return;
  require_space("DataCopy", "src", from.space, {Space::kL1}, loc);
  const uint32_t unit = info(to.space).alignment;
  const bool widens = from.type == Element::kHalf && to.type == Element::kFloat;
  const uint64_t bytes = rows.counted ? rows.bytes : rows.bytes / kBlockBytes * unit;
  const uint64_t to_bytes = widens ? 2 * bytes : bytes;
  const uint64_t from_pitch = bytes + rows.source_gap;
  const uint64_t to_pitch = to_bytes + rows.destination_gap / kBlockBytes * unit;
  Operands operands;
  operands.add("dst", Use::kWrite, to, rows.count, to_bytes, to_pitch, unit);
  operands.add("src", Use::kRead, from, rows.count, bytes, from_pitch, kBlockBytes);
  const Instruction instruction{
      "DataCopy",  loc,      to.space == Space::kBias ? Pipe::kFeed : Pipe::kFix,
      Flow::kMove, operands, cycles(1.0 * rows.count * bytes / kL1ToTableRate)};
  const uint8_t* data = this_core().memory();
  issue_move(instruction, [&](uint8_t* memory) {
    for (uint64_t row = 0; row < rows.count; ++row) {
      uint8_t* target = memory + to.offset + row * to_pitch;
      const uint8_t* source = memory + from.offset + row * from_pitch;
      if (!widens) std::memcpy(target, source, bytes);
      for (uint64_t at = 0; widens && at < bytes; at += 2) {
        const float value = half_to_float(load_as<uint16_t>(source + at));
        memory == data ? std::memcpy(target + 2 * at, &value, 4)
                       : std::memset(target + 2 * at, source[at], 4);
      }
    }
  });
}

}  // namespace

bool copies_l1(const char* name, Loc loc) {
  return unit_of(this_core()).is_client || runs(name, loc);
}

Pipe loading_pipe() {
  Core& core = this_core();
  return unit_of(core).in_callback && core.id.kind == CoreKind::kVector ? Pipe::kFeed : Pipe::kLoad;
}

void copy_local(const LocalView& to, const LocalView& from, const Rows& rows, Loc loc) {
  if (to.space == Space::kBias || to.space == Space::kScales) {
    return copy_to_table(to, from, rows, loc);
  }
  if (to.space != Space::kL1 || from.space != Space::kUb) {
    const auto route =
        fmt::format("DataCopy from {} to {}", name_of(from.space), name_of(to.space));
    if (!this_core().soc.traits().separate_cores) not_implemented(route, loc);
    stop(Fault::kBadParameter, loc, "there is no " + route,
         "LoadData fills L0A and L0B, and Fixpipe empties L0C; a vector core gets the result "
         "through global memory");
  }
  if (!runs_here(CoreKind::kVector, "DataCopy", loc) || rows.count == 0 || rows.bytes == 0) return;
  const uint64_t to_pitch = rows.bytes + rows.destination_gap;
  const uint64_t from_pitch = rows.bytes + rows.source_gap;
  Operands operands;
  operands.add("dst", Use::kWrite, to, rows.count, rows.bytes, to_pitch, kBlockBytes);
  operands.add("src", Use::kRead, from, rows.count, rows.bytes, from_pitch, kBlockBytes);
  const Cost cost = cycles(1.0 * rows.count * rows.bytes / kGmToL1Rate);
  issue_move({"DataCopy", loc, Pipe::kStore, Flow::kMove, operands, cost}, [&](uint8_t* memory) {
    for (uint64_t row = 0; row < rows.count; ++row) {
      std::memcpy(memory + to.offset + row * to_pitch, memory + from.offset + row * from_pitch,
                  rows.bytes);
    }
  });
}

void copy_to_l1(const LocalView& to, const Address& from, const AscendC::Nd2NzParams& params,
                uint32_t element_bytes, Loc loc) {
  constexpr int64_t kMostRows = 16384;
  const bool from_ub = from.space() != Space::kGlobal;
  if (from_ub ? !runs_here(CoreKind::kVector, "DataCopy", loc) : !copies_l1("DataCopy", loc))
    return;
  const uint64_t rows = params.nValue;
  const uint64_t bytes = uint64_t{params.dValue} * element_bytes;
  if (params.ndNum == 0 || rows == 0 || bytes == 0) return;
  require_space("DataCopy", "dst", to.space, {Space::kL1}, loc);
  require_space("DataCopy", "src", from.space(), {Space::kGlobal, Space::kUb}, loc);
  const uint64_t columns = fractals(bytes, kBlockBytes);
  require_range("DataCopy", "ndNum", params.ndNum, 0, 4095, loc);
  require_range("DataCopy", "nValue", params.nValue, 0, kMostRows, loc);
  if (columns > 1)
    require_range("DataCopy", "dstNzC0Stride", params.dstNzC0Stride, 1, kMostRows, loc);
  if (rows > 1) require_range("DataCopy", "dstNzNStride", params.dstNzNStride, 1, kMostRows, loc);
  const uint64_t column_pitch = uint64_t{params.dstNzC0Stride} * kBlockBytes;
  const uint64_t row_pitch = uint64_t{params.dstNzNStride} * kBlockBytes;
  const uint64_t source_pitch = uint64_t{params.srcDValue} * element_bytes;
  if (rows > 1 && columns > 1 && column_pitch % row_pitch == 0 && column_pitch / row_pitch < rows) {
    stop_unless_suppressed(
        {Fault::kBadParameter,
         loc,
         fmt::format("the columns of this ND to NZ copy overlap: it has {} rows, but "
                     "dstNzC0Stride is {}",
                     rows, params.dstNzC0Stride),
         {{{}, "dstNzC0Stride is usually nValue, rounded up to 16"}}});
  }

  Core& core = this_core();
  const auto load = [&](uint8_t* out, const uint8_t* in, uint64_t count) {
    if (core.reach) return load_within_reach(core, out, reinterpret_cast<uintptr_t>(in), count);
    std::memcpy(out, in, count);
  };
  for (uint64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const LocalView target = to.at(matrix * params.dstNzMatrixStride * element_bytes);
    const Address source = from.at(matrix * params.srcNdMatrixStride * element_bytes);
    Operands operands;
    operands.add("dst", Use::kWrite, target, columns, rows * kBlockBytes, column_pitch, kBlockBytes)
        .block_stride = rows > 1 ? row_pitch : kBlockBytes;
    operands.add("src", Use::kRead, source, rows, bytes, source_pitch, 1).may_stray = !from_ub;
    const Pipe pipe = from_ub ? Pipe::kStore : loading_pipe();
    issue(
        {"DataCopy", loc, pipe, Flow::kDefine, operands, cycles(1.0 * rows * bytes / kGmToL1Rate)});
    for (uint64_t row = 0; row < rows; ++row) {
      const uint8_t* in = bytes_at(core, source) + row * source_pitch;
      uint8_t* out = core.memory() + target.offset + row * row_pitch;
      uint64_t left = bytes;
      for (; left >= kBlockBytes; left -= kBlockBytes, in += kBlockBytes, out += column_pitch) {
        load(out, in, kBlockBytes);
      }
      if (left == 0) continue;
      std::memset(out, 0, kBlockBytes);
      load(out, in, left);
    }
  }
}

void fill(const LocalView& to, const AscendC::InitConstValueParams<uint64_t>& params, Element type,
          Loc loc) {
  constexpr const char* kName = "InitConstValue";
  if (!(to.space == Space::kL1 ? copies_l1(kName, loc) : runs(kName, loc))) return;
  require_space(kName, "dst", to.space, {Space::kL1, Space::kL0A, Space::kL0B}, loc);
  require_range(kName, "repeatTimes", params.repeatTimes, 0, INT16_MAX, loc);
  const uint32_t block = info(to.space).alignment;
  const uint64_t bytes = params.wholeFractals ? kFractalBytes : uint64_t{params.blockNum} * block;
  const uint64_t pitch = bytes + uint64_t{params.dstGap} * block;
  if (params.repeatTimes == 0 || bytes == 0) return;
  Operands operands;
  operands.add("dst", Use::kWrite, to, params.repeatTimes, bytes, pitch, block);
  uint8_t* memory =
      issue({kName, loc, to.space == Space::kL1 ? loading_pipe() : Pipe::kFeed, Flow::kDefine,
             operands, cycles(1.0 * params.repeatTimes * bytes / kL1ToL0ARate)});
  const auto* value = reinterpret_cast<const uint8_t*>(&params.initValue);
  const uint64_t size = std::max(bits_in(type) / 8, 1U);
  for (uint64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    for (uint64_t at = 0; at < bytes; ++at) {
      memory[to.offset + repeat * pitch + at] = value[at & (size - 1)];
    }
  }
}

}  // namespace jumar::aicore::cube
