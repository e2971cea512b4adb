#include "toolchain/declarations.h"

#include <algorithm>

namespace jumar::toolchain {
namespace {

constexpr size_t kMaxScopeLength = 1000;

size_t skip_template_head(Tokens tokens, size_t at) {
  while (matches(tokens, at, {"template", "<"})) {
    at += 2;
    for (int depth = 1; depth > 0 && at < tokens.size(); ++at) {
      if (tokens[at] == "(") at = std::min(closing(tokens, at), tokens.size() - 1);
      depth += static_cast<int>(tokens[at] == "<") - static_cast<int>(tokens[at] == ">");
    }
  }
  return at;
}

/// The parenthesis that opens a function's parameters; the end if `head` declares no function.
size_t parameters_in(Tokens head) {
  for (size_t at = 1; at < head.size(); ++at) {
    if (head[at] == "=" && !contains(head.first(at), {"operator"})) break;
    if (head[at] != "(") continue;
    if (!is_one_of(head[at - 1], {"__attribute__", "alignas", "decltype"})) return at;
    at = closing(head, at);
  }
  return head.size();
}

/// Whether a brace after `head` opens an initializer, as in `int a{1}` or `Kernel() : a{1}`.
bool is_initializer(Tokens head) {
  const size_t open = parameters_in(head);
  if (open == head.size())
    return contains(head, {"="}) ||
           !contains(head, {"namespace", "\"C\"", "struct", "class", "union"});
  return contains(head.subspan(open), {":"}) && !is_one_of(head.back(), {")", "}"});
}

bool is_on_device(Tokens head) {
  for (size_t at = 0; at < head.size(); ++at) {
    if (head[at] == kDeviceMark || aicore_qualifier_length(head, at) > 0) return true;
  }
  return false;
}

}  // namespace

void Declarations::add_variables(Tokens head, bool in_class) {
  if (contains(head, {"using", "typedef", "struct", "class", "enum", "namespace", "friend"}))
    return;
  Token type;
  bool is_constant = false;
  bool is_qualified = false;
  for (size_t at = 1; at < head.size(); ++at) {
    const Token before = head[at - 1];
    if (type.empty()) {
      is_constant |= is_one_of(before, {"const", "constexpr"});
      is_qualified |= before == "::";
    }
    if (is_one_of(head[at], {"(", "[", "{"})) at = std::min(closing(head, at), head.size() - 1);
    const bool ends_name = at + 1 == head.size() || is_one_of(head[at + 1], {",", "=", "{", "["});
    if (!ends_name || !is_identifier(head[at])) continue;
    if (type.empty() && (is_identifier(before) || is_one_of(before, {">", "*", "&"}))) {
      type = before;
    } else if (type.empty() || before != ",") {
      continue;
    }
    if (in_class) {
      const Token own = is_constant ? Token() : type;
      if (Token& known = member_types.emplace(head[at], own).first->second; known != own)
        known = {};
    } else if (!is_constant && !is_qualified) {
      writable_globals.insert(head[at]);
    }
  }
}

void Declarations::read(Tokens tokens, const std::string& scope, bool in_class) {
  for (size_t first = 0, at = 0; at < tokens.size() && scope.size() < kMaxScopeLength; ++at) {
    if (at == first) first = at = skip_template_head(tokens, at);
    if (at >= tokens.size()) break;
    const Tokens head = tokens.subspan(first, at - first);
    if (tokens[at] == ":" && head.size() == 1) first = at + 1;  // public:
    if (is_one_of(tokens[at], {"(", "["}) || (tokens[at] == "{" && is_initializer(head))) {
      at = closing(tokens, at);
      continue;
    }
    if (tokens[at] != ";" && tokens[at] != "{") continue;

    const bool has_body = tokens[at] == "{";
    const size_t last = has_body ? std::min(closing(tokens, at), tokens.size() - 1) : at;
    if (const size_t open = parameters_in(head); open < head.size()) {
      const Function function{head[open - 1], scope,
                              tokens.subspan(first + open, last + 1 - first - open)};
      const bool is_marked = is_on_device(head.first(open));
      if (is_marked || contains(head.first(open), {"constexpr"})) {
        callable_on_device.insert(function.name);
      } else if (has_body) {
        host_functions.push_back(function);
      }
      if (is_marked && has_body) device_functions.push_back(function);
    } else if (!has_body) {
      add_variables(head, in_class);
    } else if (last > at && !contains(head, {"enum"})) {
      const bool is_class = contains(head, {"struct", "class", "union"});
      const Token name = head.size() > 1 && is_identifier(head[1]) ? head[1] : "";
      if (is_class) callable_on_device.insert(name);
      read(tokens.subspan(at + 1, last - at - 1), scope + std::string(name) + "::", is_class);
    }
    first = (at = last) + 1;
  }
}

}  // namespace jumar::toolchain
