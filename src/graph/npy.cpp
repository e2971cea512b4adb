#include "graph/npy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <charconv>
#include <cstring>
#include <fstream>

#include "core/copy.h"
#include "core/files.h"
#include "runtime/memory.h"

namespace jumar::graph {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderBytes = 1 << 20;

constexpr std::pair<DType, std::string_view> kTypeCodes[] = {
    {DType::boolean, "b1"}, {DType::int8, "i1"},      {DType::uint8, "u1"},
    {DType::int16, "i2"},   {DType::uint16, "u2"},    {DType::int32, "i4"},
    {DType::uint32, "u4"},  {DType::int64, "i8"},     {DType::uint64, "u8"},
    {DType::float16, "f2"}, {DType::bfloat16, "V2"},  {DType::float32, "f4"},
    {DType::float64, "f8"}, {DType::complex64, "c8"}, {DType::complex128, "c16"},
};

struct Header {
  TensorType type;
  bool big_endian = false;
  bool fortran_order = false;
};

/// Reads the Python literal `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    Header header;
    std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
    items("{", "}", [&] {
      const std::string_view key = string();
      require(std::erase(missing, key) == 1, "the header has an unknown or repeated key '{:.40}'",
              key);
      expect(":");
      if (key == "descr") descr(header);
      if (key == "fortran_order") header.fortran_order = boolean();
      if (key == "shape") header.type.shape = shape();
    });
    if (!missing.empty()) fail("the header has no '{}'", missing.front());
    return header;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    require(take(token), "the header is damaged: expected {}", token);
  }

  template <typename Item>
  void items(std::string_view open, std::string_view close, Item item) {
    expect(open);
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view string() {
    const std::string_view quote = take("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    expect("False");
    return false;
  }

  Shape shape() {
    std::vector<int64_t> sizes;
    items("(", ")", [&] {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), sizes.emplace_back());
      require(error == std::errc(), "the header is damaged: expected a size in the shape");
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2 wrote long integers so.
    });
    return checked_shape(sizes);
  }

  void descr(Header& header) {
    require(!take("["), "arrays of records are not supported");
    const std::string_view text = string();
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* found =
        std::ranges::find(kTypeCodes, code, &std::pair<DType, std::string_view>::second);
    require(found != std::end(kTypeCodes), "the dtype '{:.40}' is not supported", text);
    header.type.dtype = found->first;
    header.big_endian = text.starts_with('>');
  }

  std::string_view rest_;
};

/// Removes the header from the front of `file`, and returns its text.
std::string_view take_header(std::string_view& file) {
  const auto take = [&](size_t count) {
    require(file.size() >= count, "the file ends inside its header");
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };
  require(!file.starts_with("PK"), "this is a .npz archive; save each array with numpy.save");
  require(file.starts_with(kMagic), "this is not a .npy file");
  take(kMagic.size());
  const int version = static_cast<uint8_t>(take(2)[0]);
  require(version >= 1 && version <= 3, ".npy format version {} is not supported", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, take(length_bytes).data(), length_bytes);
  require(length <= kMaxHeaderBytes, "the header is longer than {} bytes", kMaxHeaderBytes);
  return take(length);
}

/// The size of one number: half an element, if that is complex.
int64_t number_size(DType dtype) {
  const bool is_complex = dtype == DType::complex64 || dtype == DType::complex128;
  return size_of(dtype) / (is_complex ? 2 : 1);
}

Strides fortran_strides(const Shape& shape) {
  Strides strides;
  int64_t stride = 1;
  for (const int64_t size : shape) {
    strides.push_back(stride);
    stride *= std::max<int64_t>(size, 1);
  }
  return strides;
}

/// The bytes of a file, and what keeps them.
struct FileBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

FileBytes map_file(const std::filesystem::path& path, size_t size) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  require(descriptor >= 0, "cannot read {}: {}", path.string(), std::strerror(errno));
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  require(memory != MAP_FAILED, "cannot map {}: {}", path.string(), std::strerror(cause));
  return {{static_cast<const char*>(memory), size},
          std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); })};
}

FileBytes read_to_device(const std::filesystem::path& path, size_t size) {
  auto buffer = std::make_shared<const runtime::DeviceBuffer>(static_cast<int64_t>(size));
  auto* bytes = reinterpret_cast<char*>(buffer->data());
  std::ifstream file(path, std::ios::binary);
  file.read(bytes, static_cast<std::streamsize>(size));
  require(file.good(), "cannot read {}: {}", path.string(), std::strerror(errno));
  return {{bytes, size}, buffer};
}

FileBytes open_for(Engine engine, const std::filesystem::path& path) {
  std::error_code unknown;
  const size_t size = std::filesystem::file_size(path, unknown);
  if (unknown || size == 0) {  // A pipe, or something that read_file has the words for.
    auto bytes = std::make_shared<const std::string>(read_file(path));
    return {*bytes, bytes};
  }
  return engine == Engine::aicore ? read_to_device(path, size) : map_file(path, size);
}

}  // namespace

SharedTensor parse_npy(std::string_view file, std::shared_ptr<const void> owner) {
  const Header header = HeaderParser(take_header(file)).parse();
  const TensorType& type = header.type;
  require(std::ssize(file) >= type.bytes(), "a {} needs {} bytes, but the file has only {}", type,
          type.bytes(), file.size());

  const int64_t unit = number_size(type.dtype);
  // Copies move a complex64 as one word.
  const int64_t alignment = std::min<int64_t>(size_of(type.dtype), 8);
  SharedTensor array;
  if (header.big_endian || reinterpret_cast<uintptr_t>(file.data()) % alignment != 0) {
    array = SharedTensor::allocate(type);
    std::byte* bytes = array.view.data;
    std::memcpy(bytes, file.data(), type.bytes());
    for (int64_t at = 0; header.big_endian && at < type.bytes(); at += unit) {
      std::reverse(bytes + at, bytes + at + unit);
    }
  } else {
    array = {Tensor::dense(const_cast<char*>(file.data()), type.dtype, type.shape),
             std::move(owner)};
  }
  if (header.fortran_order) array.view.strides = fortran_strides(type.shape);
  return array;
}

SharedTensor load_npy(const std::filesystem::path& path, Engine engine) {
  auto [bytes, owner] = open_for(engine, path);
  try {
    return parse_npy(bytes, std::move(owner));
  } catch (const Error& error) {
    fail(error.status(), "{}: {}", path.string(), error.what());
  }
}

void save_npy(const std::filesystem::path& path, const Tensor& tensor) {
  const auto* code =
      std::ranges::find(kTypeCodes, tensor.dtype, &std::pair<DType, std::string_view>::first);
  std::string sizes;
  for (const int64_t size : tensor.shape) sizes += fmt::format("{}, ", size);
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   tensor.element_size() == 1 ? '|' : '<', code->second, sizes);
  // The elements start at a multiple of 64 bytes, after a newline.
  const size_t prefix = kMagic.size() + 4;
  header.resize(round_up(prefix + header.size() + 1, 64) - prefix - 1, ' ');
  header += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() & 0xFF),
                                          static_cast<char>(header.size() >> 8)};
  Array storage;
  const Tensor dense = make_dense(tensor, storage);
  write_file(path, {kMagic,
                    version_and_length,
                    header,
                    {dense.as<const char>(), static_cast<size_t>(dense.bytes())}});
}

}  // namespace jumar::graph
