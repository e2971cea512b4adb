// The `.air` file: one binary ModelDef of ge.proto.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "graph/model.h"

namespace jumar::graph {

inline constexpr int64_t kMaxAirBytes = int64_t{1} << 30;

/// Checks the whole graph, every node's type included, so a model that loads is safe to run.
Model parse_air(std::string_view bytes);
Model load_air(const std::filesystem::path& path);

std::string to_air(const Model& model);
/// The same ModelDef in Protobuf's text format.
std::string to_air_text(const Model& model);

}  // namespace jumar::graph
