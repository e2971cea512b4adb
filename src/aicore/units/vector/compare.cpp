// Compare, Select and the compare register between them.
#include <fmt/core.h>

#include <cstring>

#include "aicore/units/vector/registers.h"
#include "aicore/units/vector/source.h"

namespace jumar::vec {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

constexpr uint32_t kRegisterBytes = sizeof(Registers::compare_mask);

void require_select_scratch(const Call& call) {
  const uint32_t spare = aicore::spare_ub();
  const uint32_t needed = aicore::limit("Bytes of UB that Select takes");
  if (spare >= needed) return;
  aicore::stop_unless_suppressed(
      {Fault::kUbOverflow,
       call.loc,
       fmt::format("{} needs {} bytes of UB that no buffer has taken, but {} are left", call.name,
                   needed, spare),
       {{{}, "leave 8 KiB out of the tiling's budget"}}});
}

void require_register(const Call& call) {
  if (has("The compare register")) return;
  aicore::soc_lacks(fmt::format("{} with the compare register", call.name), call.loc);
}

}  // namespace

void compare(CMPMODE mode, const Call& call) {
  const Element type = call.src0.type;
  const bool in_float = type != Element::kInt32;
  if (!in_float && mode != CMPMODE::EQ) {
    aicore::soc_lacks(fmt::format("{} of int32_t in a mode other than EQ", call.name), call.loc);
  }
  require_type(call, type, kFloats | Types{Element::kInt32});
  const uint32_t width = lanes_per_repeat(type);
  Lanes lanes = lanes_of(call, width);
  if (call.mask.form == Mask::Form::kCount && lanes.repeats != 0 && lanes.last_width != width) {
    warn(
        Fault::kBadParameter, call,
        [&] {
          return fmt::format("is given a count of {}, so its last {} elements are not compared",
                             call.mask.low, lanes.last_width);
        },
        "round the count up to a multiple of 256 bytes");
    lanes = Lanes::prefix(lanes.repeats - 1, width);
  }
  if (lanes.repeats == 0) return;

  const bool to_tensor = is_tensor(call.dst);
  if (!to_tensor) require_register(call);
  Operands operands;
  if (to_tensor) operands.add(bits_operand(call.dst, "dst", Use::kWrite, lanes, width));
  Source src0(call, call.src0, "src0", operands, lanes, width, in_float);
  Source src1(call, call.src1, "src1", operands, lanes, width, in_float);
  uint8_t* ub = issue(call, to_tensor ? Flow::kLanewise : Flow::kDefine, operands);

  for_each_chunk(ub, operands, width, [&](const Rows& rows, size_t at, size_t count) {
    uint8_t unstored[kChunk / 8];
    uint8_t* bits = to_tensor ? rows.data[0] + at / 8 : unstored;
    if (in_float) {
      compare_floats(mode, bits, src0.read<float>(rows, at, count),
                     src1.read<float>(rows, at, count), count);
    } else {
      compare_words(bits, src0.read<uint32_t>(rows, at, count),
                    src1.read<uint32_t>(rows, at, count), count);
    }
    if (to_tensor) return;
    const size_t last_repeat = (count - 1) / width * width / 8;
    std::memcpy(registers().compare_mask.data(), bits + last_repeat, (count + 7) / 8 - last_repeat);
  });
}

void select(SELMODE mode, const Arg& bits, const Call& call) {
  const Element type = call.dst.type;
  require_type(call, type, kFloats);
  const auto& mask_register = registers().compare_mask;
  Arg other = call.src1;
  if (other.kind == Arg::Kind::kNone) {
    other = {.kind = Arg::Kind::kScalar,
             .type = type,
             .bits = aicore::load_as<uint64_t>(mask_register.data())};
  }
  if (!is_tensor(other)) {
    mode = SELMODE::VSEL_TENSOR_SCALAR_MODE;
  } else if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    bad_parameter(call, "is given a tensor as src1 in VSEL_TENSOR_SCALAR_MODE",
                  "use VSEL_TENSOR_TENSOR_MODE");
  }
  const bool reuses_bits = mode == SELMODE::VSEL_CMPMASK_SPR;
  if (!reuses_bits && !is_tensor(bits)) {
    aicore::not_implemented(
        fmt::format("{} with the address of its bits in the compare register", call.name),
        call.loc);
  }
  const uint32_t width = lanes_per_repeat(type);
  const Lanes lanes = lanes_of(call, width);
  if (lanes.repeats == 0) return;
  if (!reuses_bits && call.src1.kind != Arg::Kind::kNone) require_select_scratch(call);

  Operands operands{operand_of(call, call.dst, "dst", Use::kWrite, lanes, width)};
  if (is_tensor(bits))
    operands.add(bits_operand(bits, "selMask", Use::kRead, lanes, reuses_bits ? 0 : width));
  Source src0(call, call.src0, "src0", operands, lanes, width, false);
  Source src1(call, other, "src1", operands, lanes, width, false);
  uint8_t* ub = issue(call, is_tensor(bits) ? Flow::kSelect : Flow::kDefine, operands);

  uint8_t repeated[kChunk / 8];
  if (!is_tensor(bits)) {
    for (size_t i = 0; i < sizeof(repeated); ++i) repeated[i] = mask_register[i % (width / 8)];
  }
  const size_t size = bytes_in(type);
  for_each_chunk(ub, operands, width, [&](const Rows& rows, size_t at, size_t count) {
    select_lanes(size, rows.data[0] + at * size, is_tensor(bits) ? rows.data[1] + at / 8 : repeated,
                 src0.read(rows, at, count), src1.read(rows, at, count), count);
  });
}

void load_compare_mask(const Call& call) {
  require_register(call);
  const Operands operands{Operand::range("src", Use::kRead, call.src0.view, kRegisterBytes)};
  const uint8_t* ub = issue(call, Flow::kDefine, operands);
  std::memcpy(registers().compare_mask.data(), ub + call.src0.view.offset, kRegisterBytes);
}

void store_compare_mask(const Call& call) {
  require_register(call);
  Operands operands{Operand::range("dst", Use::kWrite, call.dst.view, kRegisterBytes)};
  operands[0].alignment = kRegisterBytes;
  uint8_t* ub = issue(call, Flow::kDefine, operands);
  std::memcpy(ub + call.dst.view.offset, registers().compare_mask.data(), kRegisterBytes);
}

}  // namespace jumar::vec
