#include "device/opencl/adapter.h"

#include <algorithm>

#include <CL/cl_ext.h>
#include <fmt/format.h>

namespace ks::opencl {
namespace {

/// One number about a device, or 0 if the driver has none.
template <typename Number>
Number query(const Api& api, cl_device_id device, cl_device_info what) {
  Number number{};
  return api.clGetDeviceInfo(device, what, sizeof number, &number, nullptr) == CL_SUCCESS ? number : 0;
}

/// OpenCL itself lets a driver choose any size for any kernel. Only Intel's extensions fix one.
int64_t warpThreadsOf(const Api& api, cl_device_id device, std::string_view extensions) {
  if (!extensions.contains("cl_intel_required_subgroup_size") ||
      !extensions.contains("cl_intel_spirv_subgroups")) {
    return 0;
  }
  const auto sizes =
      queryList<std::vector<size_t>>(api.clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  return bestWarpThreads({sizes.begin(), sizes.end()});
}

GpuLimits limitsOf(const Api& api, cl_device_id device, std::string_view extensions) {
  auto threads = query<size_t>(api, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto axes =
      queryList<std::vector<size_t>>(api.clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  if (!axes.empty()) threads = std::min(threads, axes[0]);
  return {.cores = query<cl_uint>(api, device, CL_DEVICE_MAX_COMPUTE_UNITS),
          .blockThreads = static_cast<int64_t>(threads),
          .warpThreads = warpThreadsOf(api, device, extensions),
          .sharedBytes = static_cast<int64_t>(query<cl_ulong>(api, device, CL_DEVICE_LOCAL_MEM_SIZE))};
}

Adapter inspect(const Api& api, cl_platform_id platform, cl_device_id device) {
  const auto text = [&](cl_device_info what) {
    return queryList<std::string>(api.clGetDeviceInfo, device, what);
  };
  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  return {.platform = platform,
          .handle = device,
          .name = text(CL_DEVICE_NAME),
          .version = text(CL_DEVICE_VERSION),
          .type = query<cl_device_type>(api, device, CL_DEVICE_TYPE),
          .takesSpirv = text(CL_DEVICE_IL_VERSION).contains("SPIR-V") &&
                        query<cl_uint>(api, device, CL_DEVICE_ADDRESS_BITS) == 64,
          .hasInt64 = text(CL_DEVICE_PROFILE) == "FULL_PROFILE" || extensions.contains("cles_khr_int64"),
          .features = {.float64 = extensions.contains("cl_khr_fp64"),
                       .int64Atomics = extensions.contains("cl_khr_int64_base_atomics") &&
                                       extensions.contains("cl_khr_int64_extended_atomics")},
          .floats = query<cl_device_fp_config>(api, device, CL_DEVICE_SINGLE_FP_CONFIG),
          .mostBufferBytes = query<cl_ulong>(api, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .mostArgumentBytes = query<size_t>(api, device, CL_DEVICE_MAX_PARAMETER_SIZE),
          .limits = limitsOf(api, device, extensions)};
}

std::vector<cl_platform_id> listPlatforms(const Api& api) {
  cl_uint count = 0;
  const cl_int status = api.clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0)) {
    throw DriverFailure("no OpenCL driver is installed");
  }
  check(status, "list OpenCL's drivers");
  std::vector<cl_platform_id> platforms(count);
  check(api.clGetPlatformIDs(count, platforms.data(), nullptr), "list OpenCL's drivers");
  return platforms;
}

/// A driver whose hardware is missing fails here, which must not hide the others.
std::vector<cl_device_id> listDevices(const Api& api, cl_platform_id platform) {
  cl_uint count = 0;
  if (api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<cl_device_id> devices(count);
  check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
        "list OpenCL's devices");
  return devices;
}

}  // namespace

Adapter findAdapter(const Api& api, size_t ordinal) {
  std::vector<Adapter> adapters;
  for (cl_platform_id platform : listPlatforms(api)) {
    for (cl_device_id device : listDevices(api, platform)) adapters.push_back(inspect(api, platform, device));
  }
  checkOrdinal("OpenCL", "opencl", ordinal, adapters.size());
  std::ranges::stable_sort(adapters, {}, [](const Adapter& one) {
    return std::pair(!one.takesSpirv, (one.type & CL_DEVICE_TYPE_GPU) == 0);
  });
  const Adapter& adapter = adapters[ordinal];
  if (!adapter.takesSpirv || !adapter.hasInt64) {
    throw DriverFailure(
        fmt::format("the driver of {} does not take SPIR-V with 64-bit pointers", adapter.name));
  }
  return adapter;
}

}  // namespace ks::opencl
