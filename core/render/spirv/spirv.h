/// SPIR-V in two flavours. A kernel takes its buffers, then its run-time sizes as 64-bit integers, both in
/// the order of its `LinearKernel`. Any number of workgroups along x runs it.
///
/// For Vulkan the buffers are the bindings 0, 1, ... of descriptor set 0, and the sizes are push constants.
/// For OpenCL and Level Zero all are the parameters of a function.
#pragma once

#include "ir/program.h"
#include "render/code.h"

namespace ks {

/// The kernel as it is launched. For SPIR-V, its large tables follow its buffers, and the host fills them. In
/// the module one would be copied for each thread, and take a driver minutes to compile.
LinearKernel withLargeTablesAsBuffers(LinearKernel kernel, const Target& target);

Result<Code> renderSpirv(const Program& program, const Target& target);

}  // namespace ks
