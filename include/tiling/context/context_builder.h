// Makes a TilingContext by hand, so that a project's tests can call a tiling function directly.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "jumar/host/registry.h"

#if defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#error \
    "jumar's ContextBuilder needs the default std::string: build without -D_GLIBCXX_USE_CXX11_ABI=0"
#endif

namespace context_ascendc {

/// Owns a context and all that it points to.
class KernelRunContextHolder {
 public:
  template <class Context>
  Context* GetContext() const {
    static_assert(std::is_base_of_v<Context, gert::TilingContext>,
                  "jumar does not implement contexts by hand other than TilingContext");
    return &context_;
  }
  gert::ComputeNodeInfo* MutableComputeNodeInfo() { return &context_; }

 private:
  friend class ContextBuilder;

  jumar::ophost::Node node_;
  mutable gert::TilingContext context_{node_};
  std::vector<std::shared_ptr<void>> kept_;
};

/// A mistake is logged, and makes `BuildTilingContext` give null.
class ContextBuilder {
 public:
  ContextBuilder();

  ContextBuilder& SetOpNameType(const std::string& name, const std::string& type);
  ContextBuilder& NodeIoNum(size_t inputs, size_t outputs);
  /// How many tensors each input parameter has.
  ContextBuilder& IrInstanceNum(const std::vector<uint32_t>& counts);

  /// `values` are copied. They are floats for a 16-bit floating-point dtype.
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format origin,
                             ge::Format storage, const gert::StorageShape& shape,
                             const void* values = nullptr);
  /// The file holds the values in their own dtype.
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format origin,
                             ge::Format storage, const gert::StorageShape& shape,
                             const std::string& file);
  ContextBuilder& AddInputTd(int32_t index, ge::DataType dtype, ge::Format origin,
                             ge::Format storage, const gert::StorageShape& shape,
                             const char* file) {
    return AddInputTd(index, dtype, origin, storage, shape, std::string(file));
  }
  ContextBuilder& AddOutputTd(int32_t index, ge::DataType dtype, ge::Format origin,
                              ge::Format storage, const gert::StorageShape& shape);

  /// In the order of the definition.
  ContextBuilder& AddAttr(const std::string& name, const jumar::ophost::AttributeValue& value);
  ContextBuilder& AddAttr(const std::string& name, const char* value) {
    return AddAttr(name, std::string(value));
  }
  ContextBuilder& AddAttr(const std::string& name, const std::vector<float>& values) {
    return AddAttr(name, std::vector<double>(values.begin(), values.end()));
  }

  ContextBuilder& AddPlatformInfo(const char* soc);
  ContextBuilder& PlatformInfo(const void* info);
  ContextBuilder& CompileInfo(void* info);
  /// What `gert::TilingData::CreateCap` and `gert::ContinuousVector::Create<size_t>` gave.
  ContextBuilder& TilingData(void* data);
  ContextBuilder& Workspace(gert::ContinuousVector* sizes);

  std::shared_ptr<KernelRunContextHolder> BuildTilingContext();

 private:
  template <class Change>
  ContextBuilder& apply(const char* function, Change change);

  std::shared_ptr<KernelRunContextHolder> holder_;
};

using TilingFunc = uint32_t (*)(gert::TilingContext*);

class OpTilingRegistry {
 public:
  bool LoadTilingLibrary(const char* path) const;
  /// From this program or any library that it has loaded. Null if there is none.
  TilingFunc GetTilingFunc(const char* op) const;
};

}  // namespace context_ascendc

namespace gert {

template <class Context>
struct ContextHolder {
  std::shared_ptr<context_ascendc::KernelRunContextHolder> holder;

  Context* GetContext() const { return holder ? holder->template GetContext<Context>() : nullptr; }
};

}  // namespace gert
