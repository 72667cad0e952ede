/// The dtypes that a line of a `.uop` file may leave out: its own, and those of its constants.
#pragma once

#include <optional>
#include <vector>

#include "ir/node.h"

namespace ks::uop {

/// The dtype of a line that states none, or none if it must. `number` is that of the op's argument.
/// It need only be right for sources that `checkNode` accepts.
std::optional<DType> inferDType(Op op, int64_t number, Nodes sources);

/// For each source of a line, the dtype that a constant has there without saying so. For a tuple, it is that
/// of its constants. `declared` is the dtype after the line's colon. `references` are the line's sources,
/// with none in place of what is written inline.
std::vector<std::optional<DType>> impliedDTypes(Op op, std::optional<DType> declared, Nodes references);

}  // namespace ks::uop
