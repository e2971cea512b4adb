#include "aicore/machine/unset.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cstdlib>

#include "aicore/machine/raw.h"

namespace jumar::aicore {
namespace {

constexpr uint32_t kPatterns[] = {static_cast<uint32_t>(kUnsetPattern), 0xaaaa'aaaa};

// A variable reaches an instruction scaled by a block's number or an element's size, and offset.
constexpr uint32_t kMaxFactor = 64;
constexpr int64_t kMaxOffset = 1 << 16;

/// Kernels compute offsets in 32 bits, and then the pattern's multiples wrap.
bool is_made_from(uint32_t pattern, uint32_t number) {
  const auto is_small = [](uint32_t value) {
    return std::abs(int64_t{static_cast<int32_t>(value)}) <= kMaxOffset;
  };
  if (is_small(number)) return number == pattern >> 16;
  for (uint32_t factor = 1; factor <= kMaxFactor; ++factor) {
    if (is_small(number - factor * pattern)) return true;
  }
  return false;
}

/// Findings of every class quote the numbers that are wrong, so their text is the one place to
/// look.
std::optional<Note> explain(std::string_view text) {
  const char* const last = text.data() + text.size();
  for (const char* at = text.data(); at != last;) {
    int64_t number = 0;
    const char* end = std::from_chars(at, last, number).ptr;
    for (const uint32_t pattern : kPatterns) {
      if (end == at || !is_made_from(pattern, static_cast<uint32_t>(number))) continue;
      return Note{{},
                  fmt::format("{} looks made from a member or a local that was never set: here "
                              "each starts as bytes of {:#x}",
                              std::string_view(at, end), pattern & 0xff)};
    }
    at = std::max(end, at + 1);
  }
  return std::nullopt;
}

}  // namespace

void warn_of_unset_variable(const void* variable, size_t bytes, void* code) noexcept {
  const Loc loc = loc_of_code(code);
  if (carries_on(Fault::kUninitializedRead, loc))
    std::memset(const_cast<void*>(variable), 0, bytes);
  if (is_reported(Fault::kUninitializedRead, loc, true)) return;
  report({Fault::kUninitializedRead,
          loc,
          "this line reads a member or a local that was never set",
          {{{}, "on a device it holds whatever the stack did: set it on every path"}},
          true});
}

void explain_unset_variables(Core& core) {
  for (Finding& finding : core.findings) {
    if (class_of(finding.fault).behaviour != report::Behaviour::kStops) continue;
    // Any number may resemble the pattern by chance, so the finding's own advice stays.
    if (auto cause = explain(finding.message)) finding.notes.push_back(std::move(*cause));
  }
}

}  // namespace jumar::aicore
