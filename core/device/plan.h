/// From a linear program and its run-time sizes to the plain numbers that a worker needs.
#pragma once

#include "device/worker/backend.h"
#include "ir/program.h"

namespace ks {

/// A launch plan, and which of its buffers the program's inputs and outputs are.
struct RunPlan {
  struct Output {
    uint32_t buffer = 0;
    DType dtype;
    std::vector<int64_t> shape;
  };

  LaunchPlan launchPlan;
  std::vector<uint32_t> inputs;      ///< Each has the name of its parameter.
  std::map<uint64_t, Array> tables;  ///< The contents of the buffers that stand for tables, by position.
  std::vector<Output> outputs;
};

/// The sizes must have passed `checkArguments`.
Result<RunPlan> planRun(const Program& program, const Sizes& sizes);

}  // namespace ks
