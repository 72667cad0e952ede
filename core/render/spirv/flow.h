/// Structured control flow: each branch and loop says where its paths meet again.
#pragma once

#include "render/spirv/scalars.h"

namespace ks::spirv {

/// An `if` without an `else` whose body is being written.
struct Branch {
  Id header = 0;  ///< The block that skips the body.
  Id merge = 0;
};

Branch beginIf(Builder& builder, Value condition);
void endIf(Builder& builder, const Branch& branch);

/// `for (counter = start; counter < end; counter += step)` whose body is being written.
struct Loop {
  Value counter;
  Id step = 0;
  Id next = 0;  ///< The counter of the next iteration.
  Id header = 0;
  Id latch = 0;
  Id merge = 0;
};

Loop beginLoop(Builder& builder, Scalars& scalars, Value start, Value end, Value step);
void endLoop(Builder& builder, Scalars& scalars, const Loop& loop);

}  // namespace ks::spirv
