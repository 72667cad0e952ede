/// How `atom`, `red` and `redux` make one value of two.
#pragma once

#include "device/sim/ptx/opcode.h"

namespace ks::sim {

/// Takes the operation from an opcode, if it has one that suits its type, as the instruction's variant.
std::optional<uint32_t> takeCombiner(Opcode& opcode);

/// What `old` becomes. Only `cas` has a `c`, and only a sum of f32 depends on the space.
Bits combine(const Instruction& instruction, Bits old, Bits b, Bits c = 0, Space space = Space::Generic);

}  // namespace ks::sim
