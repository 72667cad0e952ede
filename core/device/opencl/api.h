/// The OpenCL loader, opened at run time, and the functions that it offers.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "device/worker/driver.h"

namespace ks::opencl {

/// Throws "cannot ATTEMPT: why" unless the call succeeded.
void check(cl_int status, std::string_view attempt);

// clang-format off
#define KS_OPENCL_FUNCTIONS(X)                                                                             \
  X(GetPlatformIDs) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) X(ReleaseContext)                    \
  X(CreateCommandQueueWithProperties) X(ReleaseCommandQueue) X(CreateProgramWithIL) X(BuildProgram)        \
  X(GetProgramBuildInfo) X(ReleaseProgram) X(CreateKernel) X(SetKernelArg) X(ReleaseKernel)                \
  X(CreateBuffer) X(ReleaseMemObject) X(EnqueueFillBuffer) X(EnqueueWriteBuffer) X(EnqueueReadBuffer)      \
  X(EnqueueNDRangeKernel) X(WaitForEvents) X(GetEventProfilingInfo) X(ReleaseEvent) X(Finish)
// clang-format on

struct Api {
  Api();

#define KS_DECLARE(name) decltype(&::cl##name) cl##name = nullptr;
  KS_OPENCL_FUNCTIONS(KS_DECLARE)
#undef KS_DECLARE
};

/// Calls a `clCreate...` function, whose last parameter is its status, and pairs the result with `release`.
template <typename Create, typename Handle, typename... Arguments>
Owned<Handle> make(std::string_view attempt, Create create, cl_int (*release)(Handle),
                   Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> made(create(arguments..., &status), release);
  check(status, attempt);
  return made;
}

/// The answer of a `clGet...Info` function that is a list or a text. Empty if the driver has none.
template <typename Items, typename Query, typename... Subject>
Items queryList(Query query, Subject... subject) {
  size_t bytes = 0;
  if (query(subject..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  Items items(bytes / sizeof(typename Items::value_type), 0);
  if (query(subject..., bytes, items.data(), nullptr) != CL_SUCCESS) return {};
  if constexpr (std::is_same_v<Items, std::string>) std::erase(items, '\0');
  return items;
}

}  // namespace ks::opencl
