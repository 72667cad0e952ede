/// The text of a `raw` node, in which $0 stands for its result and $1, $2, ... for its operands.
#pragma once

#include <span>
#include <string>

#include "ir/node.h"
#include "ir/target.h"

namespace ks {

/// Why the code cannot go into a module for `target`, as far as that shows without knowing its language.
std::optional<std::string> rawCodeFault(Node raw, const Target& target);

/// The code with `names[i]` in the place of $i, and `$` in that of `$$`. Any other `$` stays.
std::string fillIn(Node raw, std::span<const std::string> names);

}  // namespace ks
