/// The text of a SPIR-V module, as SPIRV-Tools writes it.
#pragma once

#include "render/code.h"
#include "render/spirv/builder.h"

namespace ks::spirv {

/// The module's words, their text with friendly names, and the node of each line.
Code disassemble(Binary module);

}  // namespace ks::spirv
