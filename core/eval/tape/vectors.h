/// The instructions for the ops that build vectors and take them apart.
#pragma once

#include "eval/tape/assembler.h"

namespace ks::eval {

/// Any op of `Level::Vector` but `contract`, which closes a loop.
Value compileVectorOp(Assembler& code, Node node);

/// Writes a scalar into the lane that a 64-bit integer names.
void writeLane(Assembler& code, Value vector, Value lane, Value x);

}  // namespace ks::eval
