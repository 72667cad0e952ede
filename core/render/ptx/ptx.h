/// The PTX renderer, for NVIDIA GPUs.
#pragma once

#include "ir/program.h"
#include "render/code.h"

namespace ks {

/// Each kernel takes a pointer for each of its buffers, then a 64-bit integer for each of its run-time
/// sizes. Launch it along x, with exactly its block's threads and any number of blocks.
Result<Code> renderPtx(const Program& program, const Target& target);

}  // namespace ks
