// Tiling data declared field by field. Each class records its own layout, from which jumar writes
// the struct that GET_TILING_DATA gives the kernel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "jumar/host/registry.h"

namespace jumar::ophost {

/// The letter for T that `TilingDef::declare` takes, whatever alias or enumeration the host used.
template <class T>
constexpr char number_kind() {
  if constexpr (std::is_enum_v<T>) {
    return number_kind<std::underlying_type_t<T>>();
  } else {
    static_assert(std::is_arithmetic_v<T>, "a tiling data field must be a number");
    if (std::is_same_v<T, bool>) return 'b';
    if (std::is_floating_point_v<T>) return 'f';
    return std::is_signed_v<T> ? 'i' : 'u';
  }
}

}  // namespace jumar::ophost

namespace optiling {

/// It holds no std::string, since programs for the toolkit are often built with
/// `_GLIBCXX_USE_CXX11_ABI=0`, under which that is another class. All its names are literals.
class TilingDef {
 public:
  /// Fields have their natural alignment; nested structs and the whole are aligned to 8 bytes.
  static constexpr size_t kStructAlignment = 8;

  struct Field {
    std::string_view type, name;
    size_t count;   ///< Of an array; 0 for anything else.
    bool nested;    ///< Whether the member is itself a TilingDef.
    size_t member;  ///< Offset in the host object, which stays right when that is copied.
    size_t offset;  ///< Offset in the saved bytes.
    size_t bytes;
  };

  std::string_view class_name() const { return name_; }
  const std::vector<Field>& fields() const { return fields_; }
  const TilingDef& nested(const Field& field) const;

  size_t GetDataSize() const;
  void SaveToBuffer(void* buffer, size_t capacity) const;

  /// From now on the fields are those in `buffer`, so they need not be saved there.
  void SetDataPtr(void* buffer);

 protected:
  explicit TilingDef(const char* name);
  TilingDef(const TilingDef& other);
  TilingDef& operator=(const TilingDef& other);
  ~TilingDef();

  bool declare(const char* name, const void* member, char kind, size_t element_bytes, size_t count);
  bool declare_struct(const char* name, const TilingDef* member);

  /// Where a field's value is: in that member, or in the buffer of SetDataPtr.
  void* value_of(const void* member) const;

 private:
  void append(Field field, const void* member, size_t alignment);

  const char* name_;
  std::vector<Field> fields_;
  size_t end_ = 0;
  char* buffer_ = nullptr;
};

}  // namespace optiling

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define BEGIN_TILING_DATA_DEF(Name)           \
  class Name : public ::optiling::TilingDef { \
   public:                                    \
    Name() : TilingDef(#Name) {}

#define TILING_DATA_FIELD_DEF(Type, name)                                                \
 public:                                                                                 \
  void set_##name(Type value) { *static_cast<Type*>(value_of(&name##_field_)) = value; } \
  Type get_##name() const { return *static_cast<Type*>(value_of(&name##_field_)); }      \
                                                                                         \
 private:                                                                                \
  Type name##_field_{};                                                                  \
  bool name##_declared_ =                                                                \
      declare(#name, &name##_field_, ::jumar::ophost::number_kind<Type>(), sizeof(Type), 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                               \
 public:                                                                                           \
  void set_##name(const Type* items) { std::memmove(get_##name(), items, sizeof(name##_field_)); } \
  Type* get_##name() { return static_cast<Type*>(value_of(name##_field_)); }                       \
                                                                                                   \
 private:                                                                                          \
  Type name##_field_[count]{};                                                                     \
  bool name##_declared_ =                                                                          \
      declare(#name, name##_field_, ::jumar::ophost::number_kind<Type>(), sizeof(Type), count);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
 public:                                         \
  Type name;                                     \
                                                 \
 private:                                        \
  bool name##_declared_ = declare_struct(#name, &name);

#define END_TILING_DATA_DEF \
  }                         \
  ;

/// `Op` is the operator's name, or `<name>_<key>` for a class that serves one tiling key.
#define REGISTER_TILING_DATA_CLASS(Op, Class)                                                  \
  [[maybe_unused]] static const bool JUMAR_UNIQUE(jumar_tiling_class_) =                       \
      ::jumar::ophost::registry().add_tiling_class(#Op, []() -> const ::optiling::TilingDef& { \
        static const Class prototype;                                                          \
        return prototype;                                                                      \
      });
// NOLINTEND(bugprone-macro-parentheses)
