// LocalTensor and GlobalTensor: typed views of a core's memories and of global memory.
#pragma once

#include "jumar/kernel/types.h"

namespace AscendC {

using TBufHandle = uint8_t*;

struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;
  uint8_t logicPos = static_cast<uint8_t>(TPosition::VECCALC);
};

}  // namespace AscendC

namespace jumar::aicore {

/// The position of a tensor that has no memory yet.
inline constexpr auto kNowhere = static_cast<uint8_t>(AscendC::TPosition::MAX);

/// Where a LocalTensor lies, for as long as the kernel leaves its public address as it is here.
struct Placement {
  LocalView view;
  uint32_t address = 0;
  uint8_t position = kNowhere;
};

// These read a tensor's members in the library, since each load in a kernel's own code is watched.
LocalView view_of(const AscendC::TBuffAddr& address, const Placement& placement, Element type,
                  Loc loc);
void advance(AscendC::TBuffAddr& address, Placement& placement, uint64_t bytes);

// One access of the scalar pipe, checked and observed. The caller then uses the returned address.
const void* scalar_load(const AscendC::TBuffAddr& address, const Placement& placement,
                        uint64_t offset, uint32_t bytes, Loc loc);
const void* scalar_load(const GmView& view, uint32_t bytes, Loc loc);
void* scalar_store(const AscendC::TBuffAddr& address, const Placement& placement, uint64_t offset,
                   uint32_t bytes, Loc loc);
void* scalar_store(const GmView& view, uint32_t bytes, Loc loc);
/// The same for an element of 1, 2, 4 or 8 bytes, which travels in a register. That spares the
/// caller an access of its own, which would be watched too.
template <typename Bits>
Bits scalar_get(const AscendC::TBuffAddr& address, const Placement& placement, uint64_t offset,
                Loc loc);
template <typename Bits>
void scalar_set(const AscendC::TBuffAddr& address, const Placement& placement, uint64_t offset,
                Bits bits, Loc loc);
template <typename T>
using Word =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;
/// For `tensor(i)`, which may be followed by either.
void* scalar_reference(const LocalView& view, uint32_t bytes, bool watched, Loc loc);
void* scalar_reference(const GmView& view, uint32_t bytes, Loc loc);

/// Whether the compiler shows the simulator each access through a pointer or a reference.
#ifdef JUMAR_WATCHED
constexpr bool kWatched = true;
#else
constexpr bool kWatched = false;
#endif

/// The address behind a view. Unless accesses to it are `watched`, its buffer counts as written.
uint64_t raw_address(const LocalView& view, bool watched = kWatched);

/// The size of a GlobalTensor that was given none, and the finding for asking about it.
inline constexpr uint64_t kNoSize = UINT64_MAX;
uint64_t report_missing_size(const GmView& view, Loc loc);

/// A range of local memory that the kernel manages without a TPipe.
LocalView place_tensor(AscendC::TPosition position, uint64_t offset, uint64_t bytes, Loc loc);

/// A view's distance from the start of its own memory.
uint32_t address_beyond_ub(const LocalView& view);
inline uint32_t address_in_space(const LocalView& view) {
  return view.space == Space::kUb ? view.offset : address_beyond_ub(view);
}

void print_tensor(const LocalView& view, uint32_t count, Loc loc);
/// Returns 0, or -1 if the file cannot be written.
int32_t save_tensor(const LocalView& view, uint32_t bytes, const char* path, Loc loc);

/// An index that remembers its line, for the operators that cannot take a default argument.
struct Index {
  template <typename T, typename = decltype(static_cast<uint64_t>(std::declval<T>()))>
  constexpr Index(const T& index, Loc caller = Loc::here())  // NOLINT(*-explicit-*)
      : value(static_cast<uint64_t>(index)), loc(caller) {}
  uint64_t value;
  Loc loc;
};

template <typename T>
T load_as(const void* address) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), address, sizeof(T));
  return value;
}

}  // namespace jumar::aicore

namespace AscendC {

inline constexpr uint8_t K_MAX_DIM = 8;

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* dims, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, dims, rank, dims, format) {}
  ShapeInfo(uint8_t rank, const uint32_t* dims, uint8_t originalRank, const uint32_t* originalDims,
            DataFormat format)
      : shapeDim(rank < K_MAX_DIM ? rank : K_MAX_DIM),
        originalShapeDim(originalRank < K_MAX_DIM ? originalRank : K_MAX_DIM),
        dataFormat(format) {
    for (uint8_t i = 0; i < shapeDim; ++i) shape[i] = dims[i];
    for (uint8_t i = 0; i < originalShapeDim; ++i) originalShape[i] = originalDims[i];
  }

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  DataFormat dataFormat = DataFormat::ND;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
};

inline int GetShapeSize(const ShapeInfo& info) {
  int size = 1;
  for (uint8_t i = 0; i < info.shapeDim; ++i) size *= static_cast<int>(info.shape[i]);
  return size;
}

using TTagType = int32_t;

template <typename Elements>
class LocalTensor {
  using Loc = jumar::aicore::Loc;
  using LocalView = jumar::aicore::LocalView;
  using T = jumar::aicore::Same<Elements>;

 public:
  using PrimType = T;

  LocalTensor() = default;
  /// `size` elements at the byte address `address`.
  LocalTensor(TPosition position, uint32_t address, uint32_t size, Loc loc = Loc::here())
      : LocalTensor(jumar::aicore::place_tensor(position, address, bytes(size), loc), position) {}
  explicit LocalTensor(const TBuffAddr& address, Loc loc = Loc::here()) { SetAddr(address, loc); }
  /// From `view` to the end of its buffer.
  explicit LocalTensor(const LocalView& view, TPosition position = TPosition::VECCALC)
      : address_{view.end - view.offset, jumar::aicore::address_in_space(view), nullptr,
                 static_cast<uint8_t>(position)},
        placement_{view, address_.bufferAddr, address_.logicPos} {
    placement_.view.type = jumar::aicore::element_of<T>();
  }

  [[nodiscard]] LocalView view(Loc loc = Loc::here()) const {
    return view_of(address_, placement_, jumar::aicore::element_of<T>(), loc);
  }

  /// `dst = a + b`, which runs the instruction.
  template <typename Formula, typename = typename Formula::IsFormula>
  void operator=(const Formula& formula) const {
    formula.assign_to(*this);
  }

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    jumar::aicore::advance(rest.address_, rest.placement_, bytes(offset));
    return rest;
  }

  template <typename U>
  [[nodiscard]] LocalTensor<U> ReinterpretCast() const {
    LocalTensor<U> other(view(), position());
    other.SetBufferLen(GetLength());
    return other;
  }

  T GetValue(uint32_t index, Loc loc = Loc::here()) const {
    using Bits = jumar::aicore::Word<T>;
    if constexpr (sizeof(Bits) == sizeof(T)) {
      const auto bits = jumar::aicore::scalar_get<Bits>(address_, placement_, bytes(index), loc);
      return jumar::aicore::load_as<T>(&bits);
    } else {
      return jumar::aicore::load_as<T>(
          scalar_load(address_, placement_, bytes(index), sizeof(T), loc));
    }
  }

  template <typename U>
  void SetValue(uint32_t index, U value, Loc loc = Loc::here()) const {
    using Bits = jumar::aicore::Word<T>;
    const T element = static_cast<T>(value);
    if constexpr (sizeof(Bits) == sizeof(T)) {
      scalar_set(address_, placement_, bytes(index), jumar::aicore::load_as<Bits>(&element), loc);
    } else {
      __builtin_memcpy(scalar_store(address_, placement_, bytes(index), sizeof(T), loc), &element,
                       sizeof(T));
    }
  }

  T& operator()(jumar::aicore::Index index) const {
    return *static_cast<T*>(scalar_reference(view().at(bytes(index.value)), sizeof(T),
                                             jumar::aicore::kWatched, index.loc));
  }

  [[nodiscard]] uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return raw_address(view().at(bytes(offset)));
  }

  /// The same for all tensors in one buffer, and null if the kernel chose the address.
  [[nodiscard]] TBufHandle GetBufferHandle() const {
    return reinterpret_cast<TBufHandle>(uintptr_t{view().buffer});  // NOLINT(*-no-int-to-ptr)
  }

  [[nodiscard]] uint32_t GetSize() const {
    return static_cast<uint32_t>(uint64_t{GetLength()} * 8 / jumar::aicore::kBitsOf<T>);
  }
  [[nodiscard]] uint32_t GetLength() const { return address_.dataLen; }
  [[nodiscard]] int32_t GetPosition() const { return static_cast<int32_t>(position()); }
  void SetSize(uint32_t size) { SetBufferLen(static_cast<uint32_t>(bytes(size))); }
  void SetBufferLen(uint32_t length) { address_.dataLen = length; }

  void SetAddr(const TBuffAddr& address, Loc loc = Loc::here()) {
    const auto position = static_cast<TPosition>(address.logicPos);
    *this = LocalTensor(
        jumar::aicore::place_tensor(position, address.bufferAddr, address.dataLen, loc), position);
  }
  void InitBuffer(uint32_t address, uint32_t size, Loc loc = Loc::here()) {
    *this = LocalTensor(position(), address, size, loc);
  }
  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset) {
    *this = source[offset].template ReinterpretCast<Elements>();
  }

  void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  [[nodiscard]] ShapeInfo GetShapeInfo() const { return shape_; }
  void SetUserTag(TTagType tag) { tag_ = tag; }
  [[nodiscard]] TTagType GetUserTag() const { return tag_; }

  // The vendor has these in its CPU mode only.
  void Print(Loc loc = Loc::here()) const { Print(GetSize(), loc); }
  void Print(uint32_t count, Loc loc = Loc::here()) const { print_tensor(view(), count, loc); }
  int32_t ToFile(const char* path, Loc loc = Loc::here()) const {
    return save_tensor(view(), GetLength(), path, loc);
  }
  template <typename String>
  auto ToFile(const String& path, Loc loc = Loc::here()) const -> decltype(path.c_str(), 0) {
    return ToFile(path.c_str(), loc);
  }

  /// Public on the device too. A kernel that changes it puts the tensor there, outside any buffer.
  TBuffAddr address_{0, 0, nullptr, jumar::aicore::kNowhere};

 private:
  static constexpr uint64_t bytes(uint64_t count) { return jumar::aicore::bytes_of<T>(count); }

  [[nodiscard]] TPosition position() const {
    return address_.logicPos == jumar::aicore::kNowhere ? TPosition::VECCALC
                                                        : static_cast<TPosition>(address_.logicPos);
  }

  jumar::aicore::Placement placement_;
  TTagType tag_ = 0;
  ShapeInfo shape_;
};

template <typename Elements>
class GlobalTensor {
  using T = jumar::aicore::Same<Elements>;
  using Loc = jumar::aicore::Loc;
  using GmView = jumar::aicore::GmView;
  static constexpr uint64_t kNoSize = jumar::aicore::kNoSize;

 public:
  using PrimType = T;

  GlobalTensor() = default;
  explicit GlobalTensor(const GmView& view, uint64_t size = 0)
      : address_(reinterpret_cast<T*>(view.address)), view_(view), size_(size) {}

  [[nodiscard]] GmView view(uint64_t offset = 0) const {
    return {reinterpret_cast<uintptr_t>(address_) + bytes(offset), view_.origin, view_.bound,
            view_.bypass_l2, jumar::aicore::element_of<T>()};
  }

  /// `size` is only what GetSize returns: accesses are judged by the allocation.
  void SetGlobalBuffer(T* buffer, uint64_t size = kNoSize, Loc loc = Loc::here()) {
    const auto address = reinterpret_cast<uintptr_t>(buffer);
    address_ = buffer;
    view_ = {address, address, loc};
    size_ = size;
  }

  GlobalTensor operator[](uint64_t offset) const {
    return GlobalTensor(view(offset), size_ == kNoSize ? kNoSize
                                      : offset < size_ ? size_ - offset
                                                       : 0);
  }

  template <typename U>
  [[nodiscard]] GlobalTensor<U> ReinterpretCast() const {
    return GlobalTensor<U>(
        view(), size_ == kNoSize ? kNoSize : bytes(size_) * 8 / jumar::aicore::kBitsOf<U>);
  }

  T GetValue(uint64_t offset, Loc loc = Loc::here()) const {
    return jumar::aicore::load_as<std::remove_cv_t<T>>(scalar_load(view(offset), sizeof(T), loc));
  }

  void SetValue(uint64_t offset, T value, Loc loc = Loc::here()) const {
    __builtin_memcpy(scalar_store(view(offset), sizeof(T), loc), &value, sizeof(T));
  }

  T& operator()(jumar::aicore::Index index) const {
    return *static_cast<T*>(scalar_reference(view(index.value), sizeof(T), index.loc));
  }

  [[nodiscard]] T* GetPhyAddr(uint64_t offset = 0) const {
    return reinterpret_cast<T*>(view(offset).address);  // NOLINT(*-no-int-to-ptr)
  }
  [[nodiscard]] uint64_t GetSize(Loc loc = Loc::here()) const {
    return size_ != kNoSize ? size_ : report_missing_size(view_, loc);
  }

  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    view_.bypass_l2 = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  [[nodiscard]] ShapeInfo GetShapeInfo() const { return shape_; }

  T* address_ = nullptr;  // public on the device too, and some kernels use it

 private:
  static constexpr uint64_t bytes(uint64_t count) { return jumar::aicore::bytes_of<T>(count); }

  GmView view_;  // all but its address
  uint64_t size_ = 0;
  ShapeInfo shape_;
};

/// Hands out one memory from address 0 upward, for kernels that use no TPipe.
template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
  using Loc = jumar::aicore::Loc;
  /// In the order of `Hardware`.
  static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                              TPosition::A2, TPosition::B2,       TPosition::CO1,
                                              TPosition::C2, TPosition::C2PIPE2GM};
  static constexpr TPosition kPosition = kPositions[static_cast<int>(hardware)];

 public:
  [[nodiscard]] uint32_t GetCurAddr() const { return next_; }

  template <TPosition position, typename T>
  LocalTensor<T> Alloc(uint32_t size, Loc loc = Loc::here()) {
    const LocalTensor<T> tensor(position, next_, size, loc);
    next_ += tensor.view().end - tensor.view().begin;
    return tensor;
  }
  template <TPosition position, typename T, uint32_t size>
  LocalTensor<T> Alloc(Loc loc = Loc::here()) {
    return Alloc<position, T>(size, loc);
  }
  template <typename T>
  LocalTensor<T> Alloc(uint32_t size, Loc loc = Loc::here()) {
    return Alloc<kPosition, T>(size, loc);
  }
  template <typename T, uint32_t size>
  LocalTensor<T> Alloc(Loc loc = Loc::here()) {
    return Alloc<kPosition, T>(size, loc);
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC
