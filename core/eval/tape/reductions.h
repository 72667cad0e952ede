/// The instructions for a `reduce`, and for the ops that combine pairs.
#pragma once

#include "eval/tape/assembler.h"

namespace ks::eval {

/// The values that a `pick` chooses from.
using Values = std::vector<Value>;

/// Before the loops: the accumulators, each at its identity.
Values startReduce(Assembler& code, Node reduce);
/// In the innermost loop.
void accumulate(Assembler& code, Node reduce, const Values& totals);
/// After the loops: the totals, rounded to their dtypes.
Values finishReduce(Assembler& code, Node reduce, Values totals);

/// An `argmax`, an `argmin` or a `softmax`.
Values compilePairOp(Assembler& code, Node node);

}  // namespace ks::eval
