#include "ophost/key_space.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.h"

namespace jumar::ophost {
namespace {

using toolchain::items_in;
using toolchain::spell;
using toolchain::Token;
using toolchain::Tokens;

constexpr size_t kMaxKeys = 4096;

/// The string that the kernel's `constexpr const char* name` holds.
std::optional<std::string> marked_text(Tokens tokens, std::string_view name) {
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (toolchain::matches(tokens, at, {name, "="}))
      return toolchain::unquote(tokens.subspan(at + 2, 1));
  }
  return std::nullopt;
}

uint64_t number(Tokens tokens) {
  const std::pair<std::string_view, uint64_t> kNames[] = {
      {"ASCENDC_TPL_UI_RANGE", ASCENDC_TPL_UI_RANGE},
      {"ASCENDC_TPL_UI_LIST", ASCENDC_TPL_UI_LIST},
      {"ASCENDC_TPL_UI_MIX", ASCENDC_TPL_UI_MIX},
      {"ASCENDC_TPL_INPUT", kDtypeOfInput},
      {"ASCENDC_TPL_OUTPUT", kDtypeOfOutput}};
  for (const auto& [name, value] : kNames) {
    if (toolchain::matches(tokens, 0, {name})) {
      return value + (tokens.size() > 1 ? number(tokens.subspan(1)) : 0);
    }
  }
  const std::optional<uint64_t> value = integer_value(tokens);
  require(value.has_value(), "'{}' in a template key is not a number or a macro for one",
          spell(tokens));
  return *value;
}

/// `MACRO(name, number, ...)`.
struct Entry {
  Token macro;
  std::string name;
  std::vector<uint64_t> numbers;

  explicit Entry(Tokens tokens, size_t least_numbers = 1) {
    const std::vector<Tokens> items = items_in(tokens, 1);
    require(items.size() > least_numbers, "'{}' in a template key lacks arguments", spell(tokens));
    macro = tokens[0];
    name = spell(items[0]);
    for (size_t i = 1; i < items.size(); ++i) numbers.push_back(number(items[i]));
  }

  /// The values of a UINT entry, whose listing is `numbers[at]`.
  std::vector<uint64_t> expanded(size_t at) const {
    require(numbers.size() > at + 1, "{} in a template key lists no values", name);
    return expand_values(numbers[at], {numbers.begin() + at + 1, numbers.end()});
  }
};

uint64_t mask_of(const KeyField& field) {
  return field.bits >= 64 ? UINT64_MAX : (uint64_t{1} << field.bits) - 1;
}

}  // namespace

std::optional<uint64_t> integer_value(Tokens tokens) {
  while (tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")") {
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  if (tokens.size() != 1) return std::nullopt;
  if (tokens[0] == "true" || tokens[0] == "false") return tokens[0] == "true" ? 1 : 0;
  std::string text(tokens[0]);
  std::erase(text, '\'');
  const bool binary = text.starts_with("0b");
  char* end = nullptr;
  const uint64_t value = std::strtoull(text.c_str() + (binary ? 2 : 0), &end, binary ? 2 : 0);
  if (end == text.c_str() || std::string_view(end).find_first_not_of("uUlL") != std::string::npos) {
    return std::nullopt;
  }
  return value;
}

std::optional<KeySpace> KeySpace::find(Tokens kernel) {
  const std::optional<std::string> fields = marked_text(kernel, "jumar_key_fields");
  if (!fields) return std::nullopt;
  KeySpace space;
  const std::vector<Token> declarations = toolchain::tokenize(*fields);
  for (const Tokens declaration : items_in(declarations, 0)) space.declare(declaration);
  const std::string choices = marked_text(kernel, "jumar_key_choices").value_or("");
  const std::vector<Token> selections = toolchain::tokenize(choices);
  for (const Tokens selection : items_in(selections, 0)) space.allow(selection);
  require(!space.choices_.empty(), "the kernel has ASCENDC_TPL_ARGS_DECL but no ASCENDC_TPL_SEL");
  return space;
}

void KeySpace::declare(Tokens declaration) {
  const Entry entry(declaration);
  if (entry.macro == "ASCENDC_TPL_UINT_DECL") {
    fields_.push_back(
        {entry.name, static_cast<unsigned>(entry.numbers[0]), true, entry.expanded(1)});
    require(fields_.back().values.size() - 1 <= mask_of(fields_.back()),
            "{} has {} values, which do not fit in {} bits", entry.name,
            fields_.back().values.size(), entry.numbers[0]);
  } else {
    fields_.push_back(
        {entry.name, entry.macro == "ASCENDC_TPL_BOOL_DECL" ? 1U : 8U, false, entry.numbers});
  }
  is_type_.push_back(entry.macro == "ASCENDC_TPL_DATATYPE_DECL");
  uint64_t bits = 0;
  for (const KeyField& field : fields_) bits += field.bits;
  require(bits <= 64, "with {}, the template key has {} bits; 64 is the limit", entry.name, bits);
}

void KeySpace::allow(Tokens selection) {
  Choice choice;
  for (const KeyField& field : fields_) choice.values.push_back(field.values);
  for (const Tokens item : items_in(selection, 1)) {
    const std::vector<Tokens> arguments = items_in(item, 1);
    if (arguments.size() == 1) {  // A setting for these keys, such as the kernel's type.
      if (item[0] == "ASCENDC_TPL_TILING_STRUCT_SEL") choice.tiling_struct = spell(arguments[0]);
      continue;
    }
    const Entry entry(item);
    const auto field = std::ranges::find(fields_, entry.name, &KeyField::name);
    require(field != fields_.end(), "ASCENDC_TPL_SEL names {}, which is not declared", entry.name);
    if (field->follows_tensor()) continue;
    std::vector<uint64_t>& values = choice.values[field - fields_.begin()];
    values = field->indexed ? entry.expanded(0) : entry.numbers;
    for (const uint64_t value : values) {
      require(std::ranges::count(field->values, value) > 0,
              "ASCENDC_TPL_SEL gives {} the value {}, which is not declared", entry.name, value);
    }
  }
  choices_.push_back(std::move(choice));
}

KeySpace::Instance KeySpace::decode(uint64_t key) const {
  Instance instance;
  std::vector<std::string> shown;
  uint64_t rest = key;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const KeyField& field = fields_[i];
    uint64_t value = rest & mask_of(field);
    rest = field.bits >= 64 ? 0 : rest >> field.bits;
    if (field.indexed) value = value < field.values.size() ? field.values[value] : UINT64_MAX;
    if (field.follows_tensor()) value = field.values[0];
    instance.arguments.push_back({value, is_type_[i]});
    shown.push_back(fmt::format("{}={}", field.name, static_cast<int64_t>(value)));
  }
  for (const Choice& choice : choices_) {
    bool allowed = rest == 0;
    for (size_t i = 0; i < fields_.size(); ++i) {
      allowed &= std::ranges::count(choice.values[i], instance.arguments[i].value) > 0;
    }
    if (!allowed) continue;
    instance.tiling_struct = choice.tiling_struct;
    return instance;
  }
  fail(Status::no_kernel, "tiling chose the key {} ({}), which ASCENDC_TPL_SEL does not allow", key,
       fmt::join(shown, ", "));
}

std::vector<uint64_t> KeySpace::keys() const {
  std::vector<uint64_t> keys;
  for (const Choice& choice : choices_) {
    std::vector<std::vector<uint64_t>> combinations = {{}};
    for (const std::vector<uint64_t>& values : choice.values) {
      require(keys.size() + combinations.size() * values.size() <= kMaxKeys,
              "ASCENDC_TPL_SEL allows more than {} keys", kMaxKeys);
      std::vector<std::vector<uint64_t>> longer;
      for (const std::vector<uint64_t>& start : combinations) {
        for (const uint64_t value : values) longer.emplace_back(start).push_back(value);
      }
      combinations = std::move(longer);
    }
    for (std::vector<uint64_t>& arguments : combinations) {
      for (size_t i = 0; i < fields_.size(); ++i) {
        if (fields_[i].follows_tensor()) arguments[i] = 0;
      }
      const uint64_t key = encode_key(fields_, arguments, "", 0);
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  }
  return keys;
}

uint64_t KeySpace::significant_bits(uint64_t key) const {
  unsigned shift = 0;
  for (const KeyField& field : fields_) {
    if (field.follows_tensor()) key &= ~(mask_of(field) << shift);
    shift += field.bits;
  }
  return key;
}

}  // namespace jumar::ophost
