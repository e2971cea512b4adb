#include "ophost/tiling_fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "core/error.h"
#include "core/process.h"
#include "report/source.h"

namespace jumar::ophost {
namespace {

using report::take_field;
using report::trim;

constexpr size_t kMaxItemsShown = 16;
constexpr size_t kMaxFields = 400;
constexpr size_t kMaxDebugBytes = 256 << 20;

/// A number, or an array of them.
struct Field {
  std::string type, name;
  char kind;  // 'i', 'u', 'f' or 'b'
  size_t offset, element_bytes;
  size_t count = 0;  // of an array
};
using Fields = std::vector<Field>;

void add_fields(const optiling::TilingDef& def, const std::string& prefix, size_t offset,
                Fields& fields) {
  for (const optiling::TilingDef::Field& field : def.fields()) {
    if (field.nested) {
      add_fields(def.nested(field), fmt::format("{}{}.", prefix, field.name), offset + field.offset,
                 fields);
      continue;
    }
    // The 16-bit floats are shown by their bits.
    const char kind = field.type == "double"       ? 'f'
                      : field.type == "bfloat16_t" ? 'u'
                                                   : field.type.front();
    fields.push_back({std::string(field.type), prefix + std::string(field.name), kind,
                      offset + field.offset, field.bytes / std::max<size_t>(field.count, 1),
                      field.count});
  }
}

/// The types in what `readelf --debug-dump=info` prints.
class DebugTypes {
 public:
  explicit DebugTypes(std::string_view dump) {
    std::vector<Entry*> open;  // by depth
    while (!dump.empty()) {
      std::string_view line = trim(take_field(dump, '\n'));
      if (!line.starts_with('<')) continue;
      const std::string_view first = take_field(line, '>').substr(1);
      if (line.starts_with('<')) {  // <depth><offset>: Abbrev Number: 20 (DW_TAG_member)
        Entry& entry = entries_[number(take_field(line, '>').substr(1), 16)];
        take_field(line, '(');
        entry.tag = take_field(line, ')');
        open.resize(std::min<size_t>(number(first, 10), open.size()));
        if (!open.empty()) open.back()->children.push_back(&entry);
        open.push_back(&entry);
      } else if (!open.empty()) {  // <offset>   DW_AT_byte_size   : 24
        const std::string_view attribute = trim(take_field(line, ':'));
        read(*open.back(), attribute, trim(line));
      }
    }
  }

  /// Of the struct with this size that GetTilingData is used with, or else of one that is named
  /// like tiling data. Empty if that leaves a doubt.
  Fields tiling_struct(size_t bytes) const {
    std::map<std::string_view, const Entry*> asked_for, named;
    for (const auto& [offset, entry] : entries_) {
      if (entry.name.starts_with("GetTilingData<")) {
        for (const Entry* parameter : entry.children) {
          if (parameter->tag != "DW_TAG_template_type_param") continue;
          const Entry& type = plain(at(parameter->type));
          if (type.bytes == bytes) asked_for[type.name] = &type;
        }
      } else if (is_struct(entry) && entry.bytes == bytes &&
                 entry.name.find("Tiling") != std::string_view::npos) {
        named[entry.name] = &entry;
      }
    }
    const auto& candidates = asked_for.empty() ? named : asked_for;
    Fields fields;
    if (candidates.size() == 1) add(*candidates.begin()->second, "", 0, fields);
    return fields;
  }

 private:
  struct Entry {
    std::string_view tag, name;
    uint64_t type = 0, bytes = 0, count = 0;
    char kind = 'u';
    std::optional<uint64_t> offset;
    bool is_bit_field = false;
    std::vector<const Entry*> children;
  };

  static uint64_t number(std::string_view text, int base) {
    if (const size_t at = text.find("0x"); at < 2) return number(text.substr(at + 2), 16);
    uint64_t value = 0;
    std::from_chars(text.begin(), text.end(), value, base);
    return value;
  }

  static void read(Entry& entry, std::string_view attribute, std::string_view value) {
    if (attribute == "DW_AT_name") {
      entry.name = value.starts_with('(') ? value.substr(value.find("): ") + 3) : value;
    }
    if (attribute == "DW_AT_type") entry.type = number(value, 16);
    if (attribute == "DW_AT_byte_size") entry.bytes = number(value, 10);
    if (attribute == "DW_AT_data_member_location") entry.offset = number(value, 10);
    if (attribute == "DW_AT_bit_size") entry.is_bit_field = true;
    if (attribute == "DW_AT_count") entry.count = number(value, 10);
    if (attribute == "DW_AT_upper_bound") entry.count = number(value, 10) + 1;
    if (attribute == "DW_AT_encoding") {
      const uint64_t code = number(value, 10);  // DW_ATE_boolean, _float, _signed, _signed_char
      entry.kind = code == 2 ? 'b' : code == 4 ? 'f' : code == 5 || code == 6 ? 'i' : 'u';
    }
  }

  static bool is_struct(const Entry& entry) {
    return entry.tag == "DW_TAG_structure_type" || entry.tag == "DW_TAG_class_type" ||
           entry.tag == "DW_TAG_union_type";
  }

  const Entry& at(uint64_t offset) const {
    const auto found = entries_.find(offset);
    require(found != entries_.end(), "the debug information lacks a type");
    return found->second;
  }

  /// Without typedefs and qualifiers.
  const Entry& plain(const Entry& type) const {
    const bool is_alias = type.tag == "DW_TAG_typedef" || type.tag == "DW_TAG_const_type" ||
                          type.tag == "DW_TAG_volatile_type";
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): every entry is a member
    return is_alias ? plain(at(type.type)) : type;
  }

  void add(const Entry& declared, const std::string& name, size_t offset, Fields& fields) const {
    const Entry* spelled = &declared;
    size_t count = 0;
    for (; plain(*spelled).tag == "DW_TAG_array_type"; spelled = &at(plain(*spelled).type)) {
      for (const Entry* axis : plain(*spelled).children)
        count = std::max<size_t>(count, 1) * axis->count;
    }
    const Entry& type = plain(*spelled);
    if (!is_struct(type)) {
      const std::string_view shown = spelled->name.empty() ? type.name : spelled->name;
      return fields.push_back({std::string(shown), name, type.kind, offset, type.bytes, count});
    }
    for (size_t i = 0; i < std::max<size_t>(count, 1) && fields.size() <= kMaxFields; ++i) {
      const std::string whole = count == 0 ? name : fmt::format("{}[{}]", name, i);
      for (const Entry* member : type.children) {
        if (!member->offset || member->is_bit_field) continue;
        const char* dot = whole.empty() || member->name.empty() ? "" : ".";
        add(at(member->type), fmt::format("{}{}{}", whole, dot, member->name),
            offset + i * type.bytes + *member->offset, fields);
      }
    }
  }

  std::map<uint64_t, Entry> entries_;
};

Fields fields_from_debug_information(const std::string& library, size_t bytes) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::pair<std::string, size_t>, Fields>;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace({library, bytes});
  try {
    if (is_new) {
      const Outcome dump = run_tool({"readelf", "--debug-dump=info", library}, kMaxDebugBytes);
      entry->second = DebugTypes(dump.output).tiling_struct(bytes);
    }
  } catch (const Error&) {
    return {};
  }
  return entry->second;
}

std::string number_at(const std::byte* data, const Field& field) {
  uint64_t bits = 0;
  const size_t size = std::clamp<size_t>(field.element_bytes, 1, sizeof bits);
  std::memcpy(&bits, data, size);
  const size_t spare = 64 - 8 * size;
  if (field.kind == 'b') return bits != 0 ? "true" : "false";
  if (field.kind == 'i') return std::to_string(static_cast<int64_t>(bits << spare) >> spare);
  if (field.kind == 'f' && size == sizeof(double))
    return fmt::format("{}", std::bit_cast<double>(bits));
  if (field.kind == 'f' && size == sizeof(float)) {
    return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  }
  return std::to_string(bits);
}

}  // namespace

std::string describe_tiling_data(const HostLibrary& host, const std::string& op, uint64_t key,
                                 std::span<const std::byte> data) {
  if (data.empty()) return "no data";
  Fields fields;
  const auto& classes = host.registry->tiling_classes;
  for (const std::string& name : {fmt::format("{}_{}", op, key), op}) {
    if (fields.empty() && classes.contains(name)) add_fields(classes.at(name)(), "", 0, fields);
  }
  if (fields.empty()) fields = fields_from_debug_information(host.path, data.size());
  if (fields.empty()) fields = {{"uint32_t", "words", 'u', 0, 4, data.size() / 4}};

  std::vector<std::string> parts;
  for (const Field& field : fields) {
    const size_t count = std::max<size_t>(field.count, 1);
    if (field.offset + count * field.element_bytes > data.size()) continue;
    std::vector<std::string> items(std::min(count, kMaxItemsShown));
    for (size_t i = 0; i < items.size(); ++i) {
      items[i] = number_at(&data[field.offset + i * field.element_bytes], field);
    }
    if (count > kMaxItemsShown) items.emplace_back("...");
    parts.push_back(field.count == 0 ? fmt::format("{} {} = {}", field.type, field.name, items[0])
                                     : fmt::format("{} {}[{}] = {{{}}}", field.type, field.name,
                                                   count, fmt::join(items, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace jumar::ophost
