/// An OpenCL device as plain data.
#pragma once

#include "device/opencl/api.h"
#include "device/worker/kernel_module.h"

namespace ks::opencl {

struct Adapter {
  cl_platform_id platform = nullptr;
  cl_device_id handle = nullptr;
  std::string name;
  std::string version;
  cl_device_type type = 0;
  bool takesSpirv = false;  ///< With 64-bit pointers.
  bool hasInt64 = false;
  KernelFeatures features;
  cl_device_fp_config floats = 0;  ///< What it promises for f32.
  cl_ulong mostBufferBytes = 0;
  size_t mostArgumentBytes = 0;
  GpuLimits limits;

  [[nodiscard]] bool isSoftware() const { return (type & CL_DEVICE_TYPE_CPU) != 0; }
  [[nodiscard]] bool roundsCorrectly() const { return (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0; }
};

/// The devices of all platforms are numbered together: those that take SPIR-V first, and GPUs before others.
Adapter findAdapter(const Api& api, size_t ordinal);

}  // namespace ks::opencl
