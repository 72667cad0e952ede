#include "ir/traps.h"

#include "ir/build.h"

namespace ks {

Node divisionTraps(Node division) {
  const DType dtype = division.dtype();
  const auto equals = [&](Node x, int64_t value) {
    return apply(Op::Eq, {x, x.graph().integer(dtype, value)});
  };
  const Node byZero = equals(division[1], 0);
  if (!dtype.isSigned()) return byZero;
  const Node overflows = apply(Op::And, {equals(division[0], boundsOf(dtype).lo), equals(division[1], -1)});
  return apply(Op::Or, {byZero, overflows});
}

}  // namespace ks
