// The out-of-line half of the headers that an operator's host code registers itself with.
#include <fmt/core.h>

#include <bit>
#include <mutex>

#include "core/shape.h"
#include "ophost/host_library.h"
#include "report/source.h"

namespace jumar::ophost {

namespace {

std::mutex registries_mutex;

std::map<const void*, Registry>& registries() {
  static auto& all = *new std::map<const void*, Registry>;
  return all;
}

}  // namespace

Registry& registry_at(const void* address) {
  const void* module = report::module_of(address);
  const std::scoped_lock lock(registries_mutex);
  return registries()[module];
}

gert::OpImplRegisterV2::TilingKernelFunc registered_tiling(const std::string& op) {
  const std::scoped_lock lock(registries_mutex);
  for (auto& [module, registry] : registries()) {
    auto tiling = registry.functions.contains(op) ? registry.functions[op].tiling : nullptr;
    if (tiling == nullptr && registry.definitions.contains(op))
      tiling = std::unique_ptr<::ops::OpDef>(registry.definitions[op]())->recorded().aicore.tiling;
    if (tiling != nullptr) return tiling;
  }
  fail("no tiling function is registered for {}", op);
}

bool Registry::add_definition(const char* op, MakeDefinition make) {
  return definitions.emplace(op, make).second;
}

bool Registry::add_config(const char* op, const char* soc, MakeConfig make) {
  return configs[op].emplace(soc, make).second;
}

bool Registry::add_tiling_class(const char* op, TilingClass prototype) {
  return tiling_classes.emplace(op, prototype).second;
}

gert::OpImplRegisterV2& Registry::functions_of(const char* op) { return functions[op]; }

}  // namespace jumar::ophost

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
  value_dependent_inputs.insert(value_dependent_inputs.end(), inputs);
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::OutputShapeDependOnCompute(
    std::initializer_list<int32_t> outputs) {
  computed_outputs.insert(computed_outputs.end(), outputs);
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
  return InferDataType([](InferDataTypeContext* context) {
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i)
      context->SetOutputDataType(i, context->GetInputDataType(0));
    return ge::GRAPH_SUCCESS;
  });
}

OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char* /*name*/,
                                                const jumar::ophost::AttributeValue& value) {
  private_attributes.push_back(value);
  return *this;
}

}  // namespace gert

namespace ops {
namespace {

template <class Entry>
Entry& find_or_add(std::deque<Entry>& entries, const char* name) {
  for (Entry& entry : entries) {
    if (entry.name == name) return entry;
  }
  entries.emplace_back().name = name;
  return entries.back();
}

template <class Builder, class Field, class Value>
Builder& set(Builder* builder, Field& field, const Value& value) {
  field = value;
  return *builder;
}

}  // namespace

using Param = OpParamDef;
Param& Param::ParamType(Option option) { return set(this, presence, option); }
Param& Param::DataType(const std::vector<ge::DataType>& list) { return set(this, dtypes, list); }
Param& Param::Format(const std::vector<ge::Format>& list) { return set(this, formats, list); }
Param& Param::Scalar() { return set(this, host, Host::kScalar); }
Param& Param::ScalarList() { return set(this, host, Host::kScalarList); }
Param& Param::ValueDepend(Option, DependScope) { return set(this, host, Host::kValues); }
Param& Param::To(ge::DataType dtype) { return DataTypeList({dtype}); }
Param& Param::To(const char* parameter) { return set(this, dtype_from, parameter); }
Param& Param::InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
Param& Param::InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }
Param& Param::InitValue(const std::vector<ScalarVar>& list) {
  return set(this, initial_values, list);
}
Param& Param::OutputShapeDependOnCompute() { return set(this, computed_shape, true); }

Param& Param::DataTypeList(const std::vector<ge::DataType>& list) {
  return set(this, every_dtype, true).DataType(list);
}

Param& Param::FormatList(const std::vector<ge::Format>& list) {
  return set(this, every_format, true).Format(list);
}

Param& Param::Follow(const char* parameter, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) dtype_from = parameter;
  if (what == FollowType::ALL || what == FollowType::SHAPE) shape_from = parameter;
  return *this;
}

using Attr = OpAttrDef;
Attr& Attr::Bool(bool fallback) { return set(this, value, fallback); }
Attr& Attr::Int(int64_t fallback) { return set(this, value, fallback); }
Attr& Attr::Float(float fallback) { return set(this, value, double{fallback}); }
Attr& Attr::String(const char* fallback) { return set(this, value, std::string(fallback)); }
Attr& Attr::ListBool(const std::vector<bool>& fallback) { return set(this, value, fallback); }
Attr& Attr::ListInt(const std::vector<int64_t>& fallback) { return set(this, value, fallback); }

Attr& Attr::ListFloat(const std::vector<float>& fallback) {
  return set(this, value, std::vector<double>(fallback.begin(), fallback.end()));
}

Attr& Attr::ListListInt(const std::vector<std::vector<int64_t>>& fallback) {
  return set(this, value, fallback);
}

OpAICoreConfig::OpAICoreConfig() = default;
OpAICoreConfig::OpAICoreConfig(const char* /*soc*/) {}
OpAICoreConfig::OpAICoreConfig(const OpAICoreConfig& other) = default;
OpAICoreConfig& OpAICoreConfig::operator=(const OpAICoreConfig& other) = default;
OpAICoreConfig::~OpAICoreConfig() = default;
Param& OpAICoreConfig::Input(const char* name) { return find_or_add(inputs, name); }
Param& OpAICoreConfig::Output(const char* name) { return find_or_add(outputs, name); }

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  return set(this, extras[key], value);
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
  return set(this, configs[soc], config);
}

OpDef::OpDef(const char* name) { recorded_.name = name; }
OpDef::~OpDef() = default;
Param& OpDef::Input(const char* name) { return find_or_add(recorded_.inputs, name); }
Param& OpDef::Output(const char* name) { return find_or_add(recorded_.outputs, name); }
OpAttrDef& OpDef::Attr(const char* name) { return find_or_add(recorded_.attributes, name); }

}  // namespace ops

namespace optiling {
namespace {

const char* bytes_of(const void* object) { return static_cast<const char*>(object); }

std::string_view kernel_type(char kind, size_t bytes) {
  if (kind == 'b') return "bool";
  if (kind == 'f') return bytes == sizeof(float) ? "float" : "double";
  constexpr std::string_view kUnsigned[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t",
                                            "uint128_t"};
  return kUnsigned[std::countr_zero(bytes)].substr(kind == 'u' ? 0 : 1);
}

}  // namespace

TilingDef::TilingDef(const char* name) : name_(name) {}
TilingDef::TilingDef(const TilingDef& other) = default;
TilingDef& TilingDef::operator=(const TilingDef& other) = default;
TilingDef::~TilingDef() = default;

const TilingDef& TilingDef::nested(const Field& field) const {
  return *reinterpret_cast<const TilingDef*>(bytes_of(this) + field.member);
}

size_t TilingDef::GetDataSize() const { return jumar::round_up(end_, kStructAlignment); }

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
  if (GetDataSize() > capacity) {
    JUMAR_HOST_LOG(kError, "%s has %zu bytes, but SaveToBuffer was given room for %zu", name_,
                   GetDataSize(), capacity);
    return;
  }
  if (buffer == buffer_) return;
  std::memset(buffer, 0, GetDataSize());
  for (const Field& field : fields_) {
    char* target = static_cast<char*>(buffer) + field.offset;
    if (field.nested) {
      nested(field).SaveToBuffer(target, field.bytes);
    } else {
      std::memcpy(target, value_of(bytes_of(this) + field.member), field.bytes);
    }
  }
}

void TilingDef::SetDataPtr(void* buffer) {
  buffer_ = static_cast<char*>(buffer);
  for (const Field& field : fields_) {
    if (!field.nested) continue;
    const_cast<TilingDef&>(nested(field))
        .SetDataPtr(buffer != nullptr ? buffer_ + field.offset : nullptr);
  }
}

void* TilingDef::value_of(const void* member) const {
  if (buffer_ == nullptr) return const_cast<void*>(member);
  const size_t distance = bytes_of(member) - bytes_of(this);
  return buffer_ + std::ranges::find(fields_, distance, &Field::member)->offset;
}

bool TilingDef::declare(const char* name, const void* member, char kind, size_t element_bytes,
                        size_t count) {
  const size_t bytes = element_bytes * std::max<size_t>(count, 1);
  append({kernel_type(kind, element_bytes), name, count, false, 0, 0, bytes}, member,
         element_bytes);
  return true;
}

bool TilingDef::declare_struct(const char* name, const TilingDef* member) {
  append({member->name_, name, 0, true, 0, 0, member->GetDataSize()}, member, kStructAlignment);
  return true;
}

void TilingDef::append(Field field, const void* member, size_t alignment) {
  field.member = bytes_of(member) - bytes_of(this);
  field.offset = jumar::round_up(end_, alignment);
  end_ = field.offset + field.bytes;
  fields_.push_back(field);
}

}  // namespace optiling
