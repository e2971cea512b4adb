#include "aicore/machine/core_variables.h"

#include <atomic>
#include <cstring>
#include <mutex>

#include "jumar/host/core_variable.h"

namespace jumar::aicore {
namespace {

struct Declared {
  CoreVariable::Address address;
  std::vector<std::byte> initial;
};

struct Registry {
  std::mutex mutex;
  std::map<const CoreVariable*, Declared> variables;
};

/// Never destroyed, since variables leave it from static destructors.
Registry& registry() {
  static auto* const kOnly = new Registry;
  return *kOnly;
}

std::atomic<bool> any_declared = false;

}  // namespace

CoreVariable::CoreVariable(Address address, size_t bytes) {
  const auto* value = static_cast<const std::byte*>(address());
  const std::scoped_lock lock(registry().mutex);
  registry().variables[this] = {address, {value, value + bytes}};
  any_declared = true;
}

CoreVariable::~CoreVariable() {
  const std::scoped_lock lock(registry().mutex);
  registry().variables.erase(this);
}

void CoreVariables::load() {
  if (!any_declared) return;
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [variable, declared] : registry().variables) {
    const auto& value = values_.try_emplace(variable, declared.initial).first->second;
    std::memcpy(declared.address(), value.data(), value.size());
  }
}

void CoreVariables::save() {
  if (values_.empty()) return;
  const std::scoped_lock lock(registry().mutex);
  for (auto& [variable, value] : values_) {
    if (const auto found = registry().variables.find(variable); found != registry().variables.end())
      std::memcpy(value.data(), found->second.address(), value.size());
  }
}

}  // namespace jumar::aicore
