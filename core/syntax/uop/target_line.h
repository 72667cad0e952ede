/// A target and its limits as one line of a `.uop` file's header.
#pragma once

#include "ir/target.h"
#include "syntax/tree.h"

namespace ks::uop {

/// `sm_80 family=ptx vector_bytes=0 ...`
std::string printTarget(const Target& target);

/// A name, then the limits that differ from those that it implies.
Result<Target> readTarget(std::span<const SyntaxNode> items);

}  // namespace ks::uop
