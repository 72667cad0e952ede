/// The kernels of `examples/`, built into the program so that they open from anywhere.
#pragma once

#include <string_view>
#include <vector>

namespace ks {

struct Example {
  std::string_view name;
  std::string_view summary;  ///< The first line of its docstring.
  std::string_view text;
};

/// The window opens on the first.
std::vector<Example> examples();

}  // namespace ks
