/// What OpenCL and Level Zero, which run the same SPIR-V, both ask of a device.
#pragma once

#include "device/worker/driver.h"

namespace ks {

/// The subgroup size to lower for, of those that a kernel may require. 0 if none will do.
int64_t bestWarpThreads(const std::vector<int64_t>& offered);

/// What only some devices have.
struct KernelFeatures {
  bool float64 = false;
  bool int64Atomics = false;
};

/// Throws unless the module is SPIR-V, and uses only what `device` has.
void checkKernelModule(const Module& module, std::string_view device, KernelFeatures has);
/// Throws if a kernel's buffers and run-time sizes take more bytes as arguments than `device` allows.
void checkArgumentCounts(const LaunchPlan& plan, std::string_view device, size_t mostBytes);

/// What follows a device's name in `devices`: the promises about f32 that it cannot keep.
std::string describeFloats(bool keepsDenormals, bool roundsCorrectly);

}  // namespace ks
