/// The attributes of dtypes and of their limits.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

/// `np.finfo(dtype).NAME` or `np.iinfo(dtype).NAME`, if there is one.
std::optional<Value> limitOf(Graph& graph, DType dtype, std::string_view name);

}  // namespace ks::frontend
