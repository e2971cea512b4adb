// What every kernel source starts with when jumar compiles it: Ascend C itself, and the functions
// that `<<<...>>>` and ACLRT_LAUNCH_KERNEL are translated to.
#pragma once

#include <type_traits>
#include <utility>

#include "jumar/host/core_variable.h"
#include "jumar/host/entry.h"
#include "jumar/launch.h"
#include "kernel_operator.h"

// The translation of a kernel with this attribute starts with `declare_cores`.
// NOLINTBEGIN(bugprone-reserved-identifier)
#undef __cube__
#define __mix__(cubes, vectors) __attribute__((jumar_cores(cubes, vectors)))
#define __cube__ __mix__(1, 0)
// NOLINTEND(bugprone-reserved-identifier)

namespace jumar {

template <int kCubes, int kVectors>
void declare_cores(aicore::Loc loc = aicore::Loc::here()) {
  static_assert(kCubes == 1 ? kVectors >= 0 && kVectors <= 2 : kCubes == 0 && kVectors == 1,
                "__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2)");
  constexpr KernelMetaType kWithCube[] = {KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIC_1_1,
                                          KERNEL_TYPE_MIX_AIC_1_2};
  aicore::declare_task(
      {kCubes == 0 ? KERNEL_TYPE_AIV_ONLY : kWithCube[kVectors], aicore::TaskType::Source::kKernel},
      loc);
}

/// Device addresses reach a kernel without their type, so a launch may pass `void*` for GM_ADDR.
struct UntypedAddress {
  void* address;

  template <typename T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

template <typename T>
auto untyped(T argument) {
  if constexpr (std::is_pointer_v<T>) {
    return UntypedAddress{const_cast<void*>(static_cast<const void*>(argument))};
  } else {
    return argument;
  }
}

template <typename T>
T on_device(T argument) {
  if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
    return static_cast<T>(aicore::as_device_sees(argument));
  } else {
    return argument;
  }
}

template <typename Kernel>
struct ConfiguredLaunch {
  aicore::Launch launch;
  Kernel kernel;
  void* stream;

  template <typename... Arguments>
  int operator()(Arguments... arguments) const {
    if constexpr (std::is_invocable_v<Kernel, Arguments...>) {
      return enqueue(on_device(arguments)...);
    } else {
      static_assert(std::is_invocable_v<Kernel, decltype(untyped(arguments))...>,
                    "the arguments of this launch do not fit the kernel's parameters");
      return enqueue(untyped(on_device(arguments))...);
    }
  }

 private:
  template <typename... Arguments>
  int enqueue(Arguments... arguments) const {
    return aicore::enqueue(launch, stream,
                           aicore::Body([call = kernel, arguments...] { call(arguments...); }));
  }
};

/// The second item of the configuration is an L2 cache hint, which changes no result.
template <typename Kernel, typename CacheHint = int>
ConfiguredLaunch<Kernel> configure_launch(const char* name, Kernel kernel, uint32_t blocks,
                                          CacheHint = {}, void* stream = nullptr) {
  return {{name, blocks}, kernel, stream};
}

/// A stub takes addresses as `void*`, numbers as they are, and anything else by its address.
template <typename Parameter, typename Given>
std::decay_t<Parameter> from_host(Given given) {
  using Value = std::decay_t<Parameter>;
  if constexpr (std::is_pointer_v<Value>) {
    return (Value)given;
  } else if constexpr (std::is_pointer_v<Given>) {
    return *static_cast<const Value*>(given);
  } else {
    return given;
  }
}

template <typename... Parameters, typename... Given>
uint32_t launch_from_stub(const char* name, void (*kernel)(Parameters...), uint32_t blocks,
                          void* stream, Given... given) {
  return configure_launch(name, kernel, blocks, 0, stream)(from_host<Parameters>(given)...);
}

/// The layout of `Entry`.
template <typename... Parameters>
struct Packing {
  constexpr Packing() {
    [[maybe_unused]] size_t* next = offsets;
    ((next[0] += -next[0] % alignof(Parameters), next[1] = next[0] + sizeof(Parameters), ++next),
     ...);
  }

  size_t offsets[sizeof...(Parameters) + 1] = {};
};

template <auto kernel, typename... Parameters, size_t... kIndices>
Entry entry_of(std::index_sequence<kIndices...> /*indices*/) {
  static constexpr Packing<Parameters...> kPacking;
  return {sizeof...(Parameters), kPacking.offsets, []([[maybe_unused]] const std::byte* bytes) {
            kernel(on_device(
                *reinterpret_cast<const Parameters*>(bytes + kPacking.offsets[kIndices]))...);
          }};
}

template <auto kernel, typename... Parameters>
Entry entry_of(void (* /*kernel*/)(Parameters...)) {
  return entry_of<kernel, std::decay_t<Parameters>...>(std::index_sequence_for<Parameters...>());
}

}  // namespace jumar
