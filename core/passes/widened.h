/// How the passes compute on floats of 8 and 16 bits.
#pragma once

#include "ir/build.h"

namespace ks {

/// A narrow float as an f32, and any other value as it is.
inline Node widened(Node x) {
  if (!x.dtype().isNarrowFloat()) return x;
  return x.is(Op::Const) ? x.graph().real(x.dtype().withScalar(Scalar::F32), x.real()) : cast(x, Scalar::F32);
}

}  // namespace ks
