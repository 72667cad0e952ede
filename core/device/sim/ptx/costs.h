/// What a warp's request would cost an NVIDIA GPU, by the model in the CUDA C++ Best Practices Guide.
#pragma once

#include "device/sim/ptx/module.h"
#include "device/worker/counts.h"

namespace ks::sim {

/// The `lanes` each move `bytes` at their address, which is a multiple of that.
struct WarpRequest {
  Space space;
  Mask lanes;
  int bytes;
  bool isAtomic;
};

void addCost(const WarpRequest& request, const Lanes& addresses, AccessCounts& counts);

}  // namespace ks::sim
