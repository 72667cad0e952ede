/// The values of numbers, strings and the named constants, as a kernel file writes them.
#pragma once

#include "frontend/value.h"
#include "syntax/tree.h"

namespace ks::frontend {

/// Nothing if the node is not a literal.
std::optional<Value> readLiteral(SyntaxNode node);

}  // namespace ks::frontend
