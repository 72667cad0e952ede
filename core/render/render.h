/// Turning a linear program into code for its target.
#pragma once

#include "ir/program.h"
#include "render/code.h"

namespace ks {

/// LLVM IR, PTX or SPIR-V, by the family of the program's target.
Result<Code> render(const Program& program);

/// The target that a program is lowered for: the one in its settings, else the host.
Target targetOf(const Program& program);

}  // namespace ks
