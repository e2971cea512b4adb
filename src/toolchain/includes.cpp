#include "toolchain/includes.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"
#include "toolchain/tokens.h"

namespace jumar::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 100000;
constexpr int kLevelsUp = 4;

struct Include {
  std::string name;
  bool quoted;
};

std::vector<Include> includes_in(std::string_view text, Tokens tokens) {
  std::vector<Include> found;
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (!matches(tokens, at, {"#", "include"})) continue;
    const std::string_view rest = text.substr(tokens[at + 2].data() - text.data());
    const bool quoted = rest.starts_with('"');
    const size_t close = rest.find_first_of(quoted ? "\"\n" : ">\n", 1);
    if ((quoted || rest.starts_with('<')) && close != std::string_view::npos && rest[close] != '\n')
      found.push_back({std::string(rest.substr(1, close - 1)), quoted});
  }
  return found;
}

}  // namespace

struct Outline::Summary {
  std::vector<Include> includes;
  std::set<std::string, std::less<>> words;
  bool has_launch = false;
  bool has_qualifier = false;
};

namespace {

Outline::Summary summarize(const Path& file) {
  const std::string text = read_text(file, kMaxSourceBytes);
  const std::vector<Token> tokens = tokenize(text, Directives::keep);
  Outline::Summary summary{includes_in(text, tokens), {}};
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token token = tokens[at];
    summary.has_launch |= token == "<" && matches(tokens, at, {"<", "<", "<"});
    if (!is_identifier(token)) continue;
    // In a macro's definition, what follows it says nothing.
    summary.has_qualifier |=
        token == "aicore" && at > 0 && is_one_of(tokens[at - 1], {"[", ","}) &&
        (matches(tokens, at + 1, {"]"}) || matches(tokens, at + 1, {",", "host"}));
    summary.has_qualifier |= is_one_of(token, {"__mix__", "__cube__", "__BLOCK_LOCAL__"});
    if (!summary.words.contains(token)) summary.words.emplace(token);
    if (matches(tokens, at + 1, {"#", "#"})) summary.words.insert(std::string(token) + "##");
  }
  return summary;
}

/// A build asks about the same files many times, and PyTorch brings thousands.
std::shared_ptr<const Outline::Summary> summary_of(const Path& file) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string, std::shared_ptr<const Outline::Summary>>;
  const std::string key = fingerprint(file);
  if (const std::scoped_lock lock(mutex); known.contains(key)) return known[key];
  auto summary = std::make_shared<const Outline::Summary>(summarize(file));
  const std::scoped_lock lock(mutex);
  return known[key] = summary;
}

const Outline& sdk_outline() {
  static const Outline& all = *new Outline(outline(
      cache_text("all.h",
                 "#include <kernel_operator.h>\n#include <tikicpulib.h>\n#include <acl/acl.h>\n"
                 "#include <register/op_def_registry.h>\n#include <tiling/tiling_api.h>\n"),
      {sdk_root() / "include"}));
  return all;
}

/// The fewest insertions, deletions and changes of a letter that turn one into the other.
size_t distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t change =
          diagonal + (equal_ignoring_case({&letter, 1}, b.substr(at - 1, 1)) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({change, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

/// Whether a project's header of this name is more likely its own than a copy of the vendor's.
bool is_often_the_projects(std::string_view name) {
  constexpr std::string_view kStarts[] = {"log/",     "util/",         "err/",
                                          "op_host/", "slog.h",        "aclnn_util.h",
                                          "error/",   "kernel_common", "kernel_utils"};
  return std::ranges::any_of(kStarts, [&](auto start) { return name.starts_with(start); });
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

void Outline::add(const Outline& other) {
  std::ranges::copy(other.files, std::back_inserter(files));
  std::ranges::copy(other.summaries, std::back_inserter(summaries));
  has_launch |= other.has_launch;
  has_qualifier |= other.has_qualifier;
}

bool Outline::mentions(std::string_view word) const {
  return std::ranges::any_of(summaries,
                             [&](const auto& file) { return file->words.contains(word); });
}

bool Outline::mentions_prefix(std::string_view prefix) const {
  return std::ranges::any_of(summaries, [&](const auto& file) {
    const auto next = file->words.lower_bound(prefix);
    return next != file->words.end() && next->starts_with(prefix);
  });
}

bool Outline::wants_header(std::string_view prefix) const {
  return std::ranges::any_of(missing, [&](const Reference& header) {
    return Path(header.name).filename().string().starts_with(prefix);
  });
}

bool Outline::is_kernel() const {
  return has_launch || mentions("__aicore__") || mentions("__global__") ||
         std::ranges::any_of(sdk_headers, [](const Reference& header) {
           return header.name.ends_with("kernel_operator.h");
         });
}

Outline outline(const Path& source, const Paths& include_directories) {
  Outline result;
  result.files.push_back(source);
  std::set<std::string> seen = {source};
  for (size_t next = 0; next < result.files.size(); ++next) {
    require(next < kMaxFiles, "{} includes more than {} headers", source.string(), kMaxFiles);
    const Path file = result.files[next];
    const Outline::Summary& summary = *result.summaries.emplace_back(summary_of(file));
    result.has_launch |= summary.has_launch;
    result.has_qualifier |= summary.has_qualifier;
    for (const Include& include : summary.includes) {
      if (const std::optional<Path> header = resolve(include, file, include_directories)) {
        if (seen.insert(*header).second) result.files.push_back(*header);
      } else if (holds(sdk_root() / "include", include.name)) {
        result.sdk_headers.push_back({include.name, file});
      } else if (include.quoted || include.name.starts_with("acl")) {
        result.missing.push_back({include.name, file});
      }
    }
  }
  return result;
}

bool sdk_has_word(std::string_view word) { return sdk_outline().mentions(word); }

std::string nearest_sdk_word(std::string_view word) {
  std::string nearest;
  size_t least = word.size() / 5 + 1;
  for (const auto& file : sdk_outline().summaries) {
    for (const std::string& other : file->words) {
      if (other == word ||
          std::max(other.size(), word.size()) - std::min(other.size(), word.size()) >= least)
        continue;
      if (const size_t apart = distance(word, other); apart < least) {
        least = apart;
        nearest = other;
      }
    }
  }
  return nearest;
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
      if (!is_often_the_projects(header.name)) continue;
      const std::optional<Path> folder = nearby_folder_with(header);
      if (folder && outline(*folder / header.name, {*folder}).missing.empty()) add(*folder);
    }
  }
  return known;
}

}  // namespace jumar::toolchain
