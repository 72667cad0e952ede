/// SPIR-V for Vulkan. A kernel's buffers are the bindings 0, 1, ... of descriptor set 0, and its run-time
/// sizes are 64-bit push constants, both in the order of its `LinearKernel`. Any number of workgroups along x
/// runs it.
#pragma once

#include "ir/program.h"
#include "render/code.h"

namespace ks {

Result<Code> renderSpirv(const Program& program);

}  // namespace ks
