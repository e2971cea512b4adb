// Builds a program or a library from any mix of host and kernel sources.
#pragma once

#include <map>
#include <string>

#include "toolchain/compiler.h"

namespace jumar::toolchain {

struct Target {
  Paths sources;  ///< C++ and Ascend C files, and objects and libraries to link as they are.
  Flags flags = {};
  Command link_flags = {};
  Output output = Output::program;
  /// Generated headers by name, which the sources may include.
  std::map<std::string, std::string> headers = {};
};

struct Built {
  Path path;     ///< In the cache.
  Paths inputs;  ///< Every source and header that it depends on.
  /// aclrtlaunch_<kernel>.h by name: in a library for every kernel, else for those that are used.
  std::map<std::string, std::string> launch_headers;
};

/// Whether the extension is that of a C++ or Ascend C source.
bool is_source(const Path& file);

/// Compiles what has changed, in parallel, for the selected SoC.
Built build(const Target& target);

/// The unit that `build` makes of one source.
Unit unit_for(const Path& source, const Flags& flags);

/// Copies a product out of the cache. Readers of `to` see the old file or the new one.
void install_file(const Path& from, const Path& to);

/// Leaves a file that has this text alone, so that what includes it is not rebuilt.
void update_file(const Path& path, std::string_view text);

/// A Makefile rule which says that `product` depends on those `inputs` that are not in the cache.
void write_depfile(const Path& path, const Path& product, const Paths& inputs);

}  // namespace jumar::toolchain
