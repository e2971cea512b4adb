// A first look at a program's text, before MLIR's parser sees it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace jumar::graph {

inline constexpr int kMaxBracketDepth = 64;

struct SourceProblem {
  size_t offset;
  std::string message;
};

/// Rewrites what JAX prints but MLIR 19 cannot parse: range locations, `sdy.mesh`, and boolean
/// constants with a byte per element. Every other token keeps its line and column.
///
/// Stops at an operation that `is_supported` rejects, which the parser would report as a syntax
/// error, and at nesting that could overflow the parser's stack.
std::optional<SourceProblem> prepare_source(
    std::string& text, const std::function<bool(std::string_view)>& is_supported);

}  // namespace jumar::graph
