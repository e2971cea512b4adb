#include "core/files.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/error.h"

namespace jumar {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

bool write_parts(const fs::path& path, std::initializer_list<std::string_view> parts) {
  const File file(std::fopen(path.c_str(), "wbe"));
  if (!file) return false;
  for (const std::string_view part : parts) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, file.get()) != 1) return false;
  }
  return std::fflush(file.get()) == 0;
}

}  // namespace

std::string read_file(const fs::path& path, int64_t limit) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  const auto require_fits = [&](uintmax_t size) {
    require(size <= static_cast<uintmax_t>(limit), "{} is larger than the limit of {} bytes",
            path.string(), limit);
  };
  std::string bytes;
  std::error_code unknown;  // A pipe has no size.
  if (const uintmax_t size = fs::file_size(path, unknown); !unknown) {
    require_fits(size);
    bytes.reserve(size);
  }
  char block[1 << 14];
  while (std::feof(file.get()) == 0) {
    bytes.append(block, std::fread(block, 1, sizeof block, file.get()));
    if (std::ferror(file.get()) != 0)
      fail("cannot read {}: {}", path.string(), std::strerror(errno));
    require_fits(bytes.size());
  }
  return bytes;
}

std::string read_text(const fs::path& path, int64_t limit) {
  std::string text = read_file(path, limit);
  require(!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"),
          "{} is UTF-16 text; save it as UTF-8", path.string());
  size_t kept = 0;
  for (size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i];
  }
  text.resize(kept);
  return text;
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts) {
  static std::atomic<int> serial = 0;
  std::error_code ignored;
  // A device, a pipe or a link such as /dev/stdout is written through, not replaced.
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool replaces = !fs::exists(status) || fs::is_regular_file(status);
  const fs::path draft =
      replaces ? path.parent_path() / fmt::format(".jumar-{}-{}.tmp", getpid(), serial++) : path;
  if (write_parts(draft, parts) && (!replaces || std::rename(draft.c_str(), path.c_str()) == 0)) {
    return;
  }
  const std::string cause = std::strerror(errno);
  if (replaces) fs::remove(draft, ignored);
  fail("cannot write {}: {}", path.string(), cause);
}

const fs::path& sdk_root() {
  static const fs::path root = [] {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&sdk_root), &info);
    return fs::canonical(info.dli_fname).parent_path().parent_path();
  }();
  return root;
}

}  // namespace jumar
