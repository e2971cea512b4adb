// `jumar examples`: the manual's examples, for those who have the SDK but no checkout.
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/folder.h"
#include "core/files.h"

namespace jumar::cli {

void write_examples(const std::string& output) {
  namespace fs = std::filesystem;
  const fs::path shipped = sdk_root() / "share" / "jumar" / "examples";
  Files files;
  for (const fs::path& file : fs::recursive_directory_iterator(shipped)) {
    // pip compiles each Python file that it installs.
    if (fs::is_regular_file(file) && file.extension() != ".pyc")
      files[file.lexically_relative(shipped)] = read_file(file);
  }
  write_folder(output, files);
  fmt::print("Wrote the examples in {}. Start with:\n  jumar run {}\n", output,
             (fs::path(output) / "kernels" / "racy.cpp").string());
}

}  // namespace jumar::cli
