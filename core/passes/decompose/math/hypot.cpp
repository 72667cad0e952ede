/// hypot: both sides are scaled by a power of two, so that their squares neither overflow nor vanish.

#include "passes/decompose/math/functions.h"

namespace ks::formula {

Node hypot(const Reals& w, Node a, Node b) {
  const auto length = [&](Node x, Node y) { return w.root(w.mulAdd(x, x, y * y)); };
  if (w.fastMath()) return length(a, b);
  const auto [down, up] = w.moderating(select(abs(a) < abs(b), abs(b), abs(a)));
  // An infinite side wins even over a NaN.
  return select(equal(abs(a), kInfinity) | equal(abs(b), kInfinity), kInfinity,
                length(a * down, b * down) * up);
}

}  // namespace ks::formula
