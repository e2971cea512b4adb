#include "graph/compiler/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace jumar::graph {
namespace {

bool is_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '$';
}

/// Splits MLIR text into strings, words with their sigil, `->` and single characters.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    skip_blanks();
    const std::string_view token = rest_.substr(0, token_length());
    rest_.remove_prefix(token.size());
    return token;
  }

  std::string_view peek() const { return Tokens(*this).next(); }

  bool take(std::string_view token) { return peek() == token && !next().empty(); }

  /// Skips to the end of the line, and returns what it skipped.
  std::string_view rest_of_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(line.size());
    return line;
  }

 private:
  void skip_blanks() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with("//")) return;
      rest_of_line();
    }
  }

  size_t token_length() const {
    if (rest_.starts_with("->")) return 2;
    size_t end = 1;
    if (rest_.starts_with('"')) {
      while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n') {
        end += rest_[end] == '\\' ? 2 : 1;
      }
      return end + 1;
    }
    if (!rest_.empty() && (is_word(rest_[0]) || rest_.substr(0, 1).find_first_of("%@#^!") == 0)) {
      while (end < rest_.size() && is_word(rest_[end])) ++end;
    }
    return end;
  }

  std::string_view rest_;
};

size_t offset_of(const std::string& text, std::string_view token) {
  return token.data() - text.data();
}

/// Overwrites the text from the start of `first` to the end of `last` with spaces.
void blank(std::string& text, std::string_view first, std::string_view last) {
  std::replace_if(
      &text[offset_of(text, first)], &text[offset_of(text, last) + last.size()],
      [](char c) { return c != '\n'; }, ' ');
}

/// `"f.py":6:21 to :60` and `"f.py":6:21 to 7:4` lose their end.
void drop_range_end(std::string& text, std::string_view to, Tokens tokens) {
  if (tokens.peek() != ":") tokens.next();
  if (tokens.take(":")) blank(text, to, tokens.next());
}

/// The number of elements in a shape such as `4x30xi1`, or nothing for another element type.
std::optional<size_t> boolean_count(std::string_view type) {
  size_t count = 1;
  while (type != "i1") {
    size_t size = 0;
    const char* end = std::from_chars(type.data(), type.data() + type.size(), size).ptr;
    type.remove_prefix(end - type.data());
    if (!type.starts_with('x') || __builtin_mul_overflow(count, size, &count)) return std::nullopt;
    type.remove_prefix(1);
  }
  return count;
}

/// In `dense<"0x010001..."> : tensor<200xi1>`, packs a byte per element into a bit per element.
void pack_booleans(std::string& text, std::string_view literal, Tokens tokens) {
  if (!tokens.take(">") || !tokens.take(":") || !tokens.take("tensor") || !tokens.take("<")) return;
  const size_t count = boolean_count(tokens.next()).value_or(0);
  const std::string_view digits = literal.substr(3, literal.size() - 4);
  if (count < 2 || digits.size() % 2 != 0 || digits.size() / 2 != count ||
      digits.find_first_not_of("01") != std::string_view::npos) {
    return;
  }
  std::string packed = "\"0x";
  for (size_t first = 0; first < count; first += 8) {
    unsigned byte = 0;
    for (size_t n = first; n < std::min(first + 8, count); ++n) {
      if (digits.substr(2 * n, 2) != "00") byte |= 1U << (n - first);
    }
    packed += fmt::format("{:02X}", byte);
  }
  packed += '"';
  packed.resize(literal.size(), ' ');
  std::ranges::copy(packed, &text[offset_of(text, literal)]);
}

}  // namespace

std::optional<SourceProblem> prepare_source(
    std::string& text, const std::function<bool(std::string_view)>& is_supported) {
  if (text.starts_with("ML\xEFR")) {
    return SourceProblem{0, "this is MLIR bytecode, and the compiler reads text"};
  }

  Tokens tokens(text);
  int depth = 0;
  std::array<std::string_view, 4> before;  // The previous tokens, latest first.
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    const auto problem = [&](std::string message) {
      return SourceProblem{offset_of(text, token), std::move(message)};
    };
    const bool follows_results =
        before[0] == "=" &&
        (before[1].starts_with('%') || (before[2] == ":" && before[3].starts_with('%')));

    if (token.size() == 1 && token.find_first_of("([{<") == 0) {
      if (++depth > kMaxBracketDepth) {
        return problem(fmt::format("brackets nest more than {} deep", kMaxBracketDepth));
      }
    } else if (token.size() == 1 && token.find_first_of(")]}>") == 0) {
      depth = std::max(depth - 1, 0);
    } else if (token == "affine_map" || token == "affine_set") {
      // Their expressions nest without brackets.
      return problem(fmt::format("{} is not supported", token));
    } else if (token == "sdy.mesh") {
      blank(text, token, tokens.rest_of_line());
    } else if (token == "to" && before[1] == ":") {
      drop_range_end(text, token, tokens);
    } else if (token.starts_with("\"0x") && before[1] == "dense") {
      pack_booleans(text, token, tokens);
    } else if (follows_results && token.find('.') != std::string_view::npos) {
      const std::string_view name = token[0] == '"' ? token.substr(1, token.size() - 2) : token;
      if (!is_supported(name)) return problem(fmt::format("'{:.80}' is not supported", name));
    }
    std::shift_right(before.begin(), before.end(), 1);
    before[0] = token;
  }
  return std::nullopt;
}

}  // namespace jumar::graph
