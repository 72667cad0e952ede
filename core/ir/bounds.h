/// The lowest and highest value that an integer or bool node can take.
#pragma once

#include <cstdint>
#include <limits>

#include "ir/dtype.h"

namespace ks {

class Node;

/// The default says nothing. It is what floats get, and any u64 that may reach 2^63.
struct Bounds {
  int64_t lo = std::numeric_limits<int64_t>::min();
  int64_t hi = std::numeric_limits<int64_t>::max();

  bool operator==(const Bounds&) const = default;
  [[nodiscard]] bool within(Bounds other) const { return lo >= other.lo && hi <= other.hi; }
};

/// Every value of a dtype.
Bounds boundsOf(DType dtype);

/// A node's bounds from those of its sources, over all lanes and elements.
Bounds inferBounds(Node node);

}  // namespace ks
