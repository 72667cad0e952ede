/// Reads one instruction, and checks its operands against its opcode.
#pragma once

#include "device/sim/ptx/names.h"

namespace ks::sim {

/// `first` is the token that was just taken: the opcode, or the `@` of a guard. Stops before the `;`.
Instruction parseInstruction(std::string_view first, Tokens& tokens, Names& names);

}  // namespace ks::sim
