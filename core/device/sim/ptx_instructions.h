/// The PTX instructions that the simulator knows, and what each computes.
#pragma once

#include "device/sim/ptx_module.h"

namespace ks::sim {

/// `s32`, `pred` and so on.
std::optional<Type> parseType(std::string_view name);

struct Form {
  Instruction instruction;  ///< Without its operands.
  /// A letter for each operand: `t` has the instruction's type, `w` is twice as wide, `p` is a predicate,
  /// `u` a u32, `a` an address and `l` a label. `T` and `S` have its type and its source type, and may be
  /// in a wider register.
  std::string_view operands;
};

/// What an opcode such as `mad.wide.s32` stands for, if it is known.
std::optional<Form> decode(std::string_view opcode);

}  // namespace ks::sim
