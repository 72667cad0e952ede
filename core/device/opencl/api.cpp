#include "device/opencl/api.h"

#include <fmt/format.h>

namespace ks::opencl {
namespace {

std::string explain(cl_int status) {
  switch (status) {
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources, or a kernel crashed";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "it ended with an error on the device";
    case CL_DEVICE_NOT_AVAILABLE: return "the device is busy or switched off";
    case CL_BUILD_PROGRAM_FAILURE: return "the driver's compiler refused it";
    case CL_INVALID_KERNEL_NAME: return "the module has no such entry point";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the device cannot run this kernel with so many threads in a workgroup";
    default: return fmt::format("the driver gave OpenCL error {}", status);
  }
}

}  // namespace

void check(cl_int status, std::string_view attempt) {
  if (status != CL_SUCCESS) throw DriverFailure(fmt::format("cannot {}: {}", attempt, explain(status)));
}

Api::Api() {
  const DriverLibrary loader("libOpenCL.so.1", "the OpenCL loader");
#define KS_LOAD(name) loader.find("cl" #name, cl##name);
  KS_OPENCL_FUNCTIONS(KS_LOAD)
#undef KS_LOAD
}

}  // namespace ks::opencl
