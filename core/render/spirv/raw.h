/// Raw SPIR-V: `$0 = NAME OPERANDS...`, which is one instruction. A name without `Op` in front is one of the
/// dialect's extended instructions.
#pragma once

#include "render/spirv/flavour.h"

namespace ks::spirv {

Result<Value> writeRaw(Flavour& flavour, const LinearKernel& kernel, Node raw,
                       std::span<const Value> operands);

/// A driver may do anything with an invalid module, so one with raw code goes through SPIRV-Tools' validator.
Result<> validateRawCode(const Program& program, const Binary& module, Dialect dialect);

}  // namespace ks::spirv
