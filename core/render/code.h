/// What a renderer makes of a linear program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/node.h"

namespace ks {

/// One module that holds all of a program's kernels.
struct Code {
  std::string text;
  /// For each line of `text`, the node that it was rendered from, if any.
  std::vector<std::optional<NodeId>> lineNodes;
  std::vector<uint32_t> words;       ///< The binary, for SPIR-V.
  std::vector<std::string> entries;  ///< The symbol of each of `Program::kernels`.
};

}  // namespace ks
