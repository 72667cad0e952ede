/// The values that a reduction or a scan may have, in whichever order it combines its terms.
#pragma once

#include <memory>

#include "tests/fuzz/programs/allowed.h"

namespace ks::fuzz {

class Total {
 public:
  /// For a `reduce_axis` or a `scan_axis`, with no terms yet.
  static std::unique_ptr<Total> of(Node node, Latitude latitude);

  virtual ~Total() = default;
  virtual void add(const Allowed& term) = 0;
  [[nodiscard]] virtual Allowed result() const = 0;
};

}  // namespace ks::fuzz
