#include "toolchain/includes.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/files.h"

namespace jumar::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 2000;
constexpr int kLevelsUp = 4;

struct Include {
  std::string name;
  bool quoted;
};

std::string_view trim_left(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::vector<Include> includes_in(std::string_view text) {
  std::vector<Include> found;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    std::string_view line = trim_left(text.substr(0, end));
    text.remove_prefix(end);
    if (!line.starts_with('#')) continue;
    line = trim_left(line.substr(1));
    if (!line.starts_with("include")) continue;
    line = trim_left(line.substr(std::string_view("include").size()));
    const bool quoted = line.starts_with('"');
    const size_t close = line.find(quoted ? '"' : '>', 1);
    if ((quoted || line.starts_with('<')) && close != std::string_view::npos) {
      found.push_back({std::string(line.substr(1, close - 1)), quoted});
    }
  }
  return found;
}

bool holds(const Path& folder, const Path& name) {
  std::error_code ignored;
  return fs::is_regular_file(folder / name, ignored);
}

std::optional<Path> resolve(const Include& include, const Path& includer, const Paths& folders) {
  if (include.quoted && holds(includer.parent_path(), include.name)) {
    return fs::canonical(includer.parent_path() / include.name);
  }
  for (const Path& folder : folders) {
    if (holds(folder, include.name)) return fs::canonical(folder / include.name);
  }
  return std::nullopt;
}

std::optional<Path> nearby_folder_with(const Outline::Reference& header) {
  const Path side = header.includer.parent_path().filename();  // op_host or op_kernel, usually
  const Path places[] = {"",         "op_kernel",     "op_host",    "include",        "inc",
                         "common",   "common" / side, "common/inc", "common/include", "utils",
                         "utils/inc"};
  Path folder = header.includer.parent_path();
  for (int level = 0; level <= kLevelsUp && folder != folder.root_path(); ++level) {
    for (const Path& place : places) {
      if (holds(folder / place, header.name)) return fs::canonical(folder / place);
    }
    std::error_code ignored;
    if (fs::exists(folder / ".git", ignored)) break;
    folder = folder.parent_path();
  }
  return neighbour_with(header.includer.parent_path(), header.name);
}

}  // namespace

std::optional<Path> neighbour_with(const Path& folder, const Path& name) {
  if (folder.filename() != "op_kernel") return std::nullopt;
  std::optional<Path> found;
  std::error_code unreadable;
  for (const Path& other : fs::directory_iterator(folder.parent_path().parent_path(), unreadable)) {
    if (!holds(other / "op_kernel", name)) continue;
    if (found) return std::nullopt;
    found = other / "op_kernel";
  }
  return found;
}

bool Outline::is_kernel() const {
  return has_launch() || mentions("__aicore__") || mentions("__global__") ||
         std::ranges::any_of(sdk_headers, [](const Reference& header) {
           return header.name.ends_with("kernel_operator.h");
         });
}

Outline outline(const Path& source, const Paths& include_directories) {
  Outline result;
  result.files.push_back(source);
  for (size_t next = 0; next < result.files.size(); ++next) {
    require(next < kMaxFiles, "{} includes more than {} headers", source.string(), kMaxFiles);
    const Path file = result.files[next];
    const std::string text = read_text(file, kMaxSourceBytes);
    result.text += text + '\n';
    for (const Include& include : includes_in(text)) {
      if (const std::optional<Path> header = resolve(include, file, include_directories)) {
        if (std::ranges::count(result.files, *header) == 0) result.files.push_back(*header);
      } else if (holds(sdk_root() / "include", include.name)) {
        result.sdk_headers.push_back({include.name, file});
      } else if (include.quoted || include.name.starts_with("acl")) {
        result.missing.push_back({include.name, file});
      }
    }
  }
  return result;
}

Paths add_nearby_includes(const Path& source, Paths known) {
  const auto add = [&](const Path& folder) {
    if (std::ranges::count(known, folder) == 0) known.push_back(folder);
  };
  // A header that is found may include others that are not.
  for (size_t before = SIZE_MAX; before != known.size();) {
    before = known.size();
    const Outline found = outline(source, known);
    for (const Outline::Reference& header : found.missing) {
      if (const std::optional<Path> folder = nearby_folder_with(header)) add(*folder);
    }
    // A project may have a log/log.h of its own. A copy of the vendor's would need the toolkit.
    for (const Outline::Reference& header : found.sdk_headers) {
      if (!header.name.starts_with("log/") && !header.name.starts_with("util/")) continue;
      const std::optional<Path> folder = nearby_folder_with(header);
      if (folder && outline(*folder / header.name, {*folder}).missing.empty()) add(*folder);
    }
  }
  return known;
}

}  // namespace jumar::toolchain
