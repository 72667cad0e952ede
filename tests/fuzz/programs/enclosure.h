/// What each output of a tensor graph may be after any lowering. Of the interpreter, it uses only what one
/// op makes of single numbers.
#pragma once

#include <optional>

#include "eval/arguments.h"
#include "lab/shrink.h"
#include "tests/fuzz/programs/allowed.h"

namespace ks::fuzz {

/// How many elements may have one value only, a range of values, and any value.
struct Tightness {
  int64_t firm = 0;
  int64_t bounded = 0;
  int64_t open = 0;
};

class Enclosure {
 public:
  explicit Enclosure(const Sample& sample, Latitude latitude = {});

  /// Describes the first element that is not allowed. The outputs must have the right types.
  [[nodiscard]] std::optional<std::string> objection(std::span<const Array> outputs) const;
  /// Whether the program looks at the sign or the payload of a NaN, which even an exact step may change.
  [[nodiscard]] bool readsNanBits() const { return readsNanBits_; }
  [[nodiscard]] Tightness tightness() const { return tightness_; }

 private:
  std::vector<std::vector<Allowed>> outputs_;
  bool readsNanBits_ = false;
  Tightness tightness_;
};

}  // namespace ks::fuzz
