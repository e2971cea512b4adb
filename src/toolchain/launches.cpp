#include "toolchain/launches.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "jumar/host/entry.h"
#include "toolchain/tokens.h"

namespace jumar::toolchain {
namespace {

struct Edit {
  size_t offset;
  size_t length;
  std::string text;
};

bool is_number_type(Token token) {
  constexpr std::string_view kTypes[] = {"bool",     "char",     "short",   "int",     "long",
                                         "signed",   "unsigned", "float",   "double",  "size_t",
                                         "int8_t",   "int16_t",  "int32_t", "int64_t", "uint8_t",
                                         "uint16_t", "uint32_t", "uint64_t"};
  return std::ranges::count(kTypes, token) > 0;
}

/// The host cannot name the kernel's own types, so it passes those by address.
std::string host_type(Tokens parameter) {
  if (std::ranges::count(parameter, "*") > 0) return "void*";
  std::vector<Token> type;
  if (std::ranges::count(parameter, "<") == 0) {
    std::ranges::copy_if(parameter, std::back_inserter(type), is_number_type);
  }
  return type.empty() ? "const void*" : spell(type);
}

/// The `<` after the `template` that starts the declaration which `at` lies in.
std::optional<size_t> template_of(Tokens tokens, size_t at) {
  for (; at > 0 && tokens[at] != ";" && tokens[at] != "{" && tokens[at] != "}"; --at) {
    if (tokens[at - 1] == "template") return at;
  }
  return std::nullopt;
}

/// What a parameter is called. For one with no name, `0`.
std::string name_in(Tokens parameter) {
  parameter = parameter.first(std::ranges::find(parameter, "=") - parameter.begin());
  if (parameter.size() < 2 || !is_identifier(parameter.back()) || is_number_type(parameter.back()))
    return "0";
  return std::string(parameter.back()) + (parameter[parameter.size() - 2] == "." ? "..." : "");
}

std::vector<std::string> template_parameters(Tokens tokens, size_t open) {
  std::vector<std::string> names;
  size_t first = open + 1;
  for (size_t at = first, depth = 1; depth > 0 && at < tokens.size(); ++at) {
    if (tokens[at] == "(") at = std::min(closing(tokens, at), tokens.size() - 1);
    if (tokens[at] == "<") ++depth;
    if (tokens[at] == ">") --depth;
    if (depth == 0 || (depth == 1 && tokens[at] == ",")) {
      if (at > first) names.push_back(name_in(tokens.subspan(first, at - first)));
      first = at + 1;
    }
  }
  return names;
}

/// The parenthesis that opens the parameters of the function whose specifiers `at` lies in.
size_t parameters_of(Tokens tokens, size_t at) {
  for (; at < tokens.size(); ++at) {
    if (tokens[at] == "(" && tokens[at - 1] != "__attribute__") break;
    if (tokens[at] == "(" || tokens[at] == "[") at = closing(tokens, at);
  }
  return std::min(at, tokens.size());
}

std::vector<Kernel> kernels_in(std::string_view text, Tokens tokens) {
  std::vector<Kernel> kernels;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!matches(tokens, at, {"__attribute__", "(", "(", ",", ")", ")"})) continue;
    const size_t open = parameters_of(tokens, at);
    size_t body = closing(tokens, open);
    while (body < tokens.size() && tokens[body] != "{" && tokens[body] != ";") ++body;
    const size_t last = closing(tokens, body);
    if (last == tokens.size() || tokens[body] == ";") continue;

    Kernel& kernel = kernels.emplace_back();
    kernel.name = tokens[open - 1];
    const std::optional<size_t> head = template_of(tokens, at);
    kernel.is_template = head.has_value();
    if (head) kernel.template_parameters = template_parameters(tokens, *head);
    kernel.body = tokens[body].data() + 1 - text.data();
    kernel.end = tokens[last].data() + 1 - text.data();
    for (const Tokens parameter : items_in(tokens, open)) {
      if (spell(parameter) == "void") continue;
      kernel.parameter_types.push_back(host_type(parameter));
      kernel.parameter_names.push_back(name_in(parameter));
    }
  }
  return kernels;
}

std::string stub_signature(const Kernel& kernel) {
  std::string text = fmt::format(
      "extern \"C\" uint32_t aclrtlaunch_{}(uint32_t blockDim, void* stream", kernel.name);
  for (size_t i = 0; i < kernel.parameter_types.size(); ++i) {
    text += fmt::format(", {} argument{}", kernel.parameter_types[i], i);
  }
  return text + ")";
}

std::string stub_definition(const Kernel& kernel) {
  std::string arguments;
  for (size_t i = 0; i < kernel.parameter_types.size(); ++i) {
    arguments += fmt::format(", argument{}", i);
  }
  return fmt::format(
      " {0} {{ return ::jumar::launch_from_stub(\"{1}\", {1}, blockDim, stream{2}); }}"
      " extern \"C\" ::jumar::Entry {3}{1}() {{ return ::jumar::entry_of<{1}>({1}); }}",
      stub_signature(kernel), kernel.name, arguments, kEntryPrefix);
}

/// The first token of the name that ends just before `end`, such as `ops::add<half, 2>`.
std::optional<size_t> start_of_name(Tokens tokens, size_t end) {
  size_t at = end;
  while (true) {
    for (int depth = 0; at > 0 && (depth > 0 || tokens[at - 1] == ">"); --at) {
      depth += static_cast<int>(tokens[at - 1] == ">") - static_cast<int>(tokens[at - 1] == "<");
    }
    if (at == 0 || !is_identifier(tokens[at - 1])) return std::nullopt;
    --at;
    if (at < 2 || tokens[at - 1] != "::") return at;
    const Token scope = tokens[--at - 1];
    if (!is_identifier(scope) || scope == "else" || scope == "return" || scope == "do") return at;
  }
}

/// The first of the three tokens that close the configuration which starts at `at`.
std::optional<size_t> end_of_configuration(Tokens tokens, size_t at) {
  for (; at < tokens.size() && tokens[at] != ";"; ++at) {
    if (matches(tokens, at, {">", ">", ">", "("})) return at;
    if (tokens[at] == "(") at = closing(tokens, at);
  }
  return std::nullopt;
}

/// A launch that is not well formed is left for the compiler to report.
void rewrite_launches(std::string_view text, Tokens tokens, Launches launches,
                      std::vector<Edit>& edits) {
  const auto offset = [&](size_t at) -> size_t { return tokens[at].data() - text.data(); };
  const auto replace_three = [&](size_t at, std::string with) {
    edits.push_back({offset(at), 1, std::move(with)});
    edits.push_back({offset(at + 1), 1, ""});
    edits.push_back({offset(at + 2), 1, ""});
  };
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (!matches(tokens, at, {"<", "<", "<"}) || tokens[at - 1] == "operator") continue;
    const std::optional<size_t> first = start_of_name(tokens, at);
    const std::optional<size_t> end = end_of_configuration(tokens, at + 3);
    if (!first || !end) continue;
    if (launches == Launches::drop) {
      const size_t last = std::min(closing(tokens, *end + 3), tokens.size() - 1);
      for (at = *first; at <= last; ++at) edits.push_back({offset(at), tokens[at].size(), ""});
      continue;
    }
    // A generic lambda, so that overloads are resolved and template arguments deduced as in a call.
    const std::string name = spell(tokens.subspan(*first, at - *first));
    edits.push_back(
        {offset(*first), 0,
         fmt::format(" ::jumar::configure_launch(R\"name({0})name\", [=](auto... jumar_a) "
                     "-> decltype({0}(jumar_a...)) {{ ",
                     name)});
    replace_three(at, "(jumar_a...); }, ");
    replace_three(*end, ")");
    at = *end;
  }
}

/// Removes `[aicore]`, and turns what `__mix__(cubes, vectors)` expands to into the declaration
/// that a kernel could have made in its body.
void rewrite_qualifiers(std::string_view text, Tokens tokens, std::vector<Edit>& edits) {
  const auto offset = [&](size_t at) -> size_t { return tokens[at].data() - text.data(); };
  for (size_t at = 0; at < tokens.size(); ++at) {
    for (size_t i = aicore_qualifier_length(tokens, at); i-- > 0;)
      edits.push_back({offset(at + i), tokens[at + i].size(), " "});
    if (!matches(tokens, at, {"jumar_cores", "("})) continue;
    const size_t close = closing(tokens, at + 1);
    size_t body = close;
    while (body < tokens.size() && !is_one_of(tokens[body], {"{", ";"})) ++body;
    if (!matches(tokens, body, {"{"})) continue;
    edits.push_back({offset(body) + 1, 0,
                     fmt::format("::jumar::declare_cores<{}>();",
                                 spell(tokens.subspan(at + 2, close - at - 2)))});
  }
}

/// Makes each variable that `__BLOCK_LOCAL__` defines known to the simulator.
void declare_core_variables(std::string_view text, Tokens tokens, std::vector<Edit>& edits) {
  for (size_t mark = 0; mark < tokens.size(); ++mark) {
    if (tokens[mark] != "jumar_per_core") continue;
    size_t first = mark;
    while (first > 0 && !is_one_of(tokens[first - 1], {";", "{", "}"})) --first;
    std::string added;
    size_t at = mark + 3;
    for (int depth = 0, is_named = 0; at + 1 < tokens.size() && tokens[at] != ";"; ++at) {
      if (is_named == 0) depth += (tokens[at] == "<" ? 1 : 0) - (tokens[at] == ">" ? 1 : 0);
      if (tokens[at] == ",") is_named = 0;
      if (is_one_of(tokens[at], {"(", "[", "{"}))
        at = std::min(closing(tokens, at), tokens.size() - 2);
      if (is_named != 0 || depth != 0 || !is_identifier(tokens[at]) ||
          !is_one_of(tokens[at + 1], {";", ",", "=", "[", "{"})) {
        continue;
      }
      is_named = 1;
      added += fmt::format(
          " static const ::jumar::aicore::CoreVariable jumar_variable_{0}("
          "[]() -> void* {{ return (void*)&{0}; }}, sizeof({0}));",
          tokens[at]);
    }
    if (at < tokens.size() && !contains(tokens.subspan(first, at - first), {"extern"}))
      edits.push_back({static_cast<size_t>(tokens[at].data() + 1 - text.data()), 0, added});
  }
}

}  // namespace

std::vector<Kernel> find_kernels(std::string_view text) { return kernels_in(text, tokenize(text)); }

std::string launch_header(const Kernel& kernel) {
  return fmt::format(R"(// Generated by jumar: launches the kernel {}. Pass a struct by its address.
#pragma once

#include "acl/acl.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#endif

{};
)",
                     kernel.name, stub_signature(kernel));
}

std::string translate(std::string_view text, std::span<const std::string> stubs,
                      Launches launches) {
  const std::vector<Token> tokens = tokenize(text);
  std::vector<Edit> edits;
  for (const Kernel& kernel : kernels_in(text, tokens)) {
    if (!kernel.is_template && std::ranges::count(stubs, kernel.name) > 0) {
      edits.push_back({kernel.end, 0, stub_definition(kernel)});
    }
  }
  rewrite_launches(text, tokens, launches, edits);
  rewrite_qualifiers(text, tokens, edits);
  declare_core_variables(text, tokens, edits);
  std::ranges::sort(edits, {},
                    [](const Edit& edit) { return std::pair(edit.offset, edit.length); });

  std::string result;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    if (edit.offset < copied) continue;  // Only in text that is not C++.
    result.append(text.substr(copied, edit.offset - copied)).append(edit.text);
    copied = edit.offset + edit.length;
  }
  return result.append(text.substr(copied));
}

std::vector<SourceLine> drop_assertions(std::string& text, std::span<const SourceLine> lines) {
  const SourceMap map(text);
  const std::vector<Token> tokens = tokenize(text);
  std::vector<SourceLine> dropped;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const size_t length = assertion_length(tokens, at);
    if (length == 0) continue;
    const size_t last = at + length - 1;
    const SourceLine first = map.at(tokens[at]);
    const SourceLine end = map.at(tokens[last + 1]);
    if (std::ranges::none_of(lines, [&](const auto& each) { return each.is_between(first, end); }))
      continue;
    dropped.push_back(first);
    for (; at <= last; ++at)
      std::fill_n(&text[tokens[at].data() - text.data()], tokens[at].size(), ' ');
  }
  return dropped;
}

}  // namespace jumar::toolchain
