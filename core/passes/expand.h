/// The two ways in which `expand` removes an axis.
#pragma once

#include <optional>

#include "rewrite/rule.h"

namespace ks {

/// `root` with a lane for each iteration of `range`. A tuple becomes a tuple of vectors.
Rewrite widenValue(Node root, Node range);
/// The effect of all iterations of `range` at once.
Rewrite widenEffect(Node root, Node range);

/// `root` for each iteration of `range`, if what depends on that can be copied.
std::optional<std::vector<Node>> copiesOf(Node root, Node range);

/// Whether a node that depends on `range` exists once for all of its iterations, and so has no lanes.
bool resistsLanes(Node node, Node range);

inline constexpr std::string_view kNotExpandable =
    "a memory, a loop, a branch or a running value depends on the axis";

}  // namespace ks
