// `jumar op survey`: how much of a code base builds, and what blocks the rest.
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "cli/op.h"
#include "core/options.h"
#include "core/thread_pool.h"
#include "ophost/directory.h"
#include "toolchain/diagnostics.h"
#include "toolchain/includes.h"

namespace jumar::cli {
namespace {

namespace fs = std::filesystem;
using toolchain::Path;

constexpr int kMaxDepth = 32;
constexpr size_t kMaxBlockersShown = 20;

/// How far an item got: the step that failed, or all the way.
enum class Stage : uint8_t { host, kernel, built };
constexpr const char* kStageNames[] = {"host", "kernel", "built"};

struct Item {
  Path path;         ///< An operator's directory, or a lone kernel's file.
  std::string name;  ///< Of the operator; empty for a lone kernel.
  Stage stage = Stage::host;
  std::shared_ptr<const ophost::Operator> op = nullptr;
  Path kernel = {};
  const Soc* soc = nullptr;
  std::string error = {};
  std::vector<std::string> missing = {};
  toolchain::Paths guessed = {};  ///< Include folders that `jumar build` would have to be given.
};

/// Also by a macro from one of its headers. A file that cannot be read has none.
bool has_kernel(const Path& source) {
  try {
    return toolchain::outline(source, {}).mentions("__global__");
  } catch (const Error&) {
    return false;
  }
}

Item lone_kernel(const Path& file) {
  return {file, "", Stage::kernel, nullptr, file, options().soc};
}

void find_items(const Path& folder, int depth, std::vector<Item>& items) {
  const std::vector<std::string> names = operators_in(folder);
  for (const std::string& name : names) items.push_back({folder, name});
  const bool is_flat_operator = !names.empty() && !fs::exists(folder / "op_host");

  std::error_code unreadable;
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, unreadable), {});
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || entry.is_symlink()) continue;
    if (entry.is_directory()) {
      const bool is_taken = !names.empty() && (name == "op_host" || name == "op_kernel");
      if (!is_taken && depth < kMaxDepth && !ophost::is_for_other_soc(name)) {
        find_items(entry, depth + 1, items);
      }
    } else if (!is_flat_operator && entry.is_regular_file() && toolchain::is_source(name) &&
               has_kernel(entry)) {
      items.push_back(lone_kernel(entry));
    }
  }
}

/// Does one step for each item in parallel. An item whose step throws stays at its stage.
void advance(const std::vector<Item*>& items, const char* title, FunctionRef<void(Item&)> step) {
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  std::mutex mutex;
  size_t started = 0;
  const auto next = [&]() -> Item* {
    const std::scoped_lock lock(mutex);
    if (started == items.size()) return nullptr;
    if (shows_progress) fmt::print(stderr, "\r\033[K{} {}/{}", title, started + 1, items.size());
    return items[started++];
  };
  parallel_team(thread_count(), [&](int, int) {
    while (Item* item = next()) {
      try {
        step(*item);
        item->stage = item->stage == Stage::host ? Stage::kernel : Stage::built;
      } catch (const toolchain::BuildError& error) {
        item->error = error.what();
        item->missing = error.missing();
      } catch (const std::exception& error) {
        item->error = error.what();
      }
    }
  });
  if (shows_progress) fmt::print(stderr, "\r\033[K");
}

/// The header that the compiler could not find, in GCC's words or Clang's; empty if there is none.
std::string absent_header(const toolchain::BuildError& error) {
  for (const toolchain::Complaint& complaint : toolchain::complaints_in(error.output())) {
    const std::string& text = complaint.message;
    if (text.ends_with(": No such file or directory")) return text.substr(0, text.find(": "));
    if (text.ends_with("' file not found")) return text.substr(1, text.rfind('\'') - 1);
  }
  return "";
}

/// Of the folders below `root` from which `header` can be included, the nearest to `user`.
std::optional<Path> folder_with(const std::string& header, const Path& root, const Path& user) {
  const auto shared_with_user = [&](const Path& folder) {
    return std::distance(user.begin(), std::ranges::mismatch(user, folder).in1);
  };
  std::error_code ignored;
  std::set<Path> folders;
  const auto consider = [&](const Path& folder) {
    if (fs::is_regular_file(folder / header, ignored)) folders.insert(folder);
  };
  consider(root);
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                         ignored);
  for (; entry != fs::recursive_directory_iterator(); entry.increment(ignored)) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    hidden ? entry.disable_recursion_pending() : consider(entry->path());
  }
  if (folders.empty()) return std::nullopt;
  return std::ranges::max(folders, {}, shared_with_user);
}

/// Tries `step` again for as long as it only lacks a header that lies somewhere below `root`.
void guessing_includes(Item& item, const Path& root, const toolchain::Flags& given,
                       FunctionRef<void(const toolchain::Flags&)> step) {
  while (true) {
    toolchain::Flags flags = given;
    flags.includes.insert(flags.includes.end(), item.guessed.begin(), item.guessed.end());
    try {
      return step(flags);
    } catch (const toolchain::BuildError& error) {
      const std::string header = absent_header(error);
      const auto folder = header.empty() ? std::nullopt : folder_with(header, root, item.path);
      if (!folder || std::ranges::count(item.guessed, *folder) > 0) throw;
      item.guessed.push_back(*folder);
    }
  }
}

void build_lone_kernel(Item& item, const toolchain::Flags& flags, ophost::Depth depth) {
  toolchain::Flags found = flags;
  found.includes = toolchain::add_nearby_includes(item.path, flags.includes);
  item.guessed.insert(item.guessed.end(), found.includes.begin() + std::ssize(flags.includes),
                      found.includes.end());
  const toolchain::Unit unit = toolchain::unit_for(item.path, found);
  if (depth == ophost::Depth::syntax) return toolchain::check_syntax(unit);
  toolchain::compile(unit);
}

void build_all(std::vector<Item>& items, const Path& root, const toolchain::Flags& given,
               ophost::Depth depth) {
  const auto at = [&](Stage stage, const Soc* soc) {
    std::vector<Item*> chosen;
    for (Item& item : items) {
      if (item.stage == stage && item.soc == soc) chosen.push_back(&item);
    }
    return chosen;
  };
  advance(at(Stage::host, nullptr), "host code", [&](Item& item) {
    guessing_includes(item, root, given, [&](const toolchain::Flags& flags) {
      item.op = ophost::Operator::load(item.path, item.name, flags);
    });
    item.kernel = ophost::Directory(item.path).kernel_source(item.op->definition());
    item.soc = soc_for({&item.op, 1});
    if (item.soc == nullptr) item.op->require_soc();
  });
  // A file that looked like a lone kernel may be that of the operator next door.
  std::set<Path> taken;
  for (const Item& item : items) {
    if (item.op) taken.insert(item.kernel);
  }
  std::erase_if(items, [&](const Item& item) { return !item.op && taken.contains(item.path); });
  for (const Soc& soc : all_socs()) {
    ChangeOptions()->soc = &soc;
    advance(at(Stage::kernel, &soc), "kernels", [&](Item& item) {
      guessing_includes(item, root, given, [&](const toolchain::Flags& flags) {
        if (!item.op) return build_lone_kernel(item, flags, depth);
        if (!item.guessed.empty()) item.op = ophost::Operator::load(item.path, item.name, flags);
        item.op->build_kernels(depth);
      });
    });
  }
}

/// Each missing name with the number of items that use it, the most used first.
std::vector<std::pair<std::string, int>> blockers(const std::vector<Item>& items) {
  std::map<std::string, int> counts;
  for (const Item& item : items) {
    for (const std::string& name : item.missing) ++counts[name];
  }
  std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {},
                    [](const auto& name) { return std::pair(-name.second, name.first); });
  return sorted;
}

/// The missing names, or else the first error without its place.
std::string cause(const Item& item) {
  if (!item.missing.empty()) return fmt::format("needs {}", fmt::join(item.missing, ", "));
  constexpr std::string_view kMark = "error: ";
  const size_t mark = item.error.find(kMark);
  const size_t start = mark == std::string::npos ? 0 : mark + kMark.size();
  return item.error.substr(start, item.error.find('\n', start) - start);
}

void print_text(const std::vector<Item>& items, const Path& root) {
  for (const Item& item : items) {
    std::string includes;
    for (const Path& folder : item.guessed)
      includes +=
          fmt::format("{} -I {}", includes.empty() ? ", with" : "", fs::proximate(folder).string());
    fmt::print("{:<7} {}{}{}{}\n", kStageNames[static_cast<int>(item.stage)],
               item.path.lexically_relative(root).string(),
               item.name.empty() ? "" : " (" + item.name + ")", includes,
               item.stage == Stage::built ? "" : ": " + cause(item));
  }
  const auto count = [&](Stage stage) { return std::ranges::count(items, stage, &Item::stage); };
  fmt::print("\n{} of {} build; {} stop in host code and {} in the kernel.\n", count(Stage::built),
             items.size(), count(Stage::host), count(Stage::kernel));
  const auto names = blockers(items);
  if (!names.empty()) fmt::print("\nNot implemented, and how many need it:\n");
  for (size_t i = 0; i < std::min(names.size(), kMaxBlockersShown); ++i) {
    fmt::print("{:>5}  {}\n", names[i].second, names[i].first);
  }
}

void print_json(const std::vector<Item>& items, const Path& root) {
  using Json = nlohmann::ordered_json;
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  Json report = {{"root", root.string()},
                 {"total", items.size()},
                 {"built", std::ranges::count(items, Stage::built, &Item::stage)},
                 {"items", Json::array()},
                 {"missing", Json::array()}};
  for (const Item& item : items) {
    report["items"].push_back({{"path", item.path.lexically_relative(root).string()},
                               {"operator", text(item.name)},
                               {"kernel", text(item.kernel.lexically_relative(root))},
                               {"soc", text(item.soc != nullptr ? item.soc->name : "")},
                               {"stage", kStageNames[static_cast<int>(item.stage)]},
                               {"includes", item.guessed},
                               {"missing", item.missing},
                               {"error", text(item.error)}});
  }
  for (const auto& [name, count] : blockers(items)) {
    report["missing"].push_back({{"name", name}, {"count", count}});
  }
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

void survey(const SurveyArguments& given) {
  const bool is_file = fs::is_regular_file(given.root) && toolchain::is_source(given.root);
  require(is_file || fs::is_directory(given.root), "{} is not a folder or a source", given.root);
  Path root = fs::canonical(given.root);
  std::vector<Item> items;
  if (is_file) {
    items.push_back(lone_kernel(std::exchange(root, root.parent_path())));
  } else {
    find_items(root, 0, items);
  }
  require(!items.empty(), "there is no operator or kernel below {}", given.root);
  build_all(items, root, flags_of(given.compiler),
            given.full ? ophost::Depth::full : ophost::Depth::syntax);
  (given.json ? print_json : print_text)(items, root);
  const auto failed = std::ssize(items) - std::ranges::count(items, Stage::built, &Item::stage);
  std::fflush(stdout);
  require(!given.strict || failed == 0, "{} of {} do not build", failed, items.size());
}

}  // namespace jumar::cli
