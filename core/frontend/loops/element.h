/// One element of an array, at indices that may be known only when the kernel runs.
#pragma once

#include "frontend/value.h"

namespace ks::frontend {

struct Element {
  /// A negative index counts from the end. What `gate` says already is not tested again.
  Element(Node shape, const Values& given, Node gate);

  std::vector<Node> indices;
  Node inside;  ///< Whether they lie within the shape.
};

/// `gate and condition`, without a part that is true or that the gate has already.
Node narrowed(Node gate, Node condition);

}  // namespace ks::frontend
