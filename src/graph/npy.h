// NumPy's `.npy` files. bfloat16 is the two-byte void type, which is how ml_dtypes saves it.
#pragma once

#include <filesystem>
#include <string_view>

#include "core/options.h"
#include "graph/model.h"

namespace jumar::graph {

/// The array in `file`, as a view of its bytes, which `owner` keeps. It is a copy only if the
/// elements are misaligned or in the other byte order.
SharedTensor parse_npy(std::string_view file, std::shared_ptr<const void> owner);

/// Maps the file, so that only the pages that are read take memory. The view is read-only. For the
/// aicore engine it reads the file into device memory instead, or each launch would copy it there.
SharedTensor load_npy(const std::filesystem::path& path, Engine engine);

void save_npy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace jumar::graph
