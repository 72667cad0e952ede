/// The indices from data that were out of range in a run. Such a load reads 0, and such a store does nothing.
#pragma once

#include "ir/node.h"

namespace ks {

struct Strays {
  /// Whether the index is in range. If not, it is noted.
  bool admit(Node reader, int64_t position, int64_t extent) {
    if (position >= 0 && position < extent) return true;
    *this = count == 0 ? Strays{1, reader.id(), position, extent} : Strays{count + 1, access, index, length};
    return false;
  }

  int64_t count = 0;
  // Of the first one:
  NodeId access = 0;
  int64_t index = 0;
  int64_t length = 0;
};

}  // namespace ks
