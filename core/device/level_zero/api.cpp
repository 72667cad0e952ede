#include "device/level_zero/api.h"

#include <utility>

#include <fmt/format.h>

namespace ks::level_zero {
namespace {

std::string explain(Status status) {
  switch (status) {
    case Status::DeviceLost: return "the device was lost, as after a kernel that crashes or runs too long";
    case Status::OutOfHostMemory: return "the host is out of memory";
    case Status::OutOfDeviceMemory: return "the device is out of memory";
    case Status::ModuleBuildFailure: return "the driver's compiler refused it";
    case Status::Uninitialized: return "no driver is installed, or none found a device";
    case Status::InvalidKernelName: return "the module has no such entry point";
    case Status::InvalidGroupSize:
      return "the device cannot run this kernel with so many threads in a workgroup";
    default: return fmt::format("the driver gave Level Zero error {:#x}", std::to_underlying(status));
  }
}

}  // namespace

void check(Status status, std::string_view attempt) {
  if (status != Status::Success) throw DriverFailure(fmt::format("cannot {}: {}", attempt, explain(status)));
}

Api::Api() {
  const DriverLibrary loader("libze_loader.so.1", "the Level Zero loader");
#define KS_LOAD(name, ...) loader.find("ze" #name, ze##name);
  KS_LEVEL_ZERO_FUNCTIONS(KS_LOAD)
#undef KS_LOAD
  constexpr uint32_t kGpuDriversOnly = 1;
  check(zeInit(kGpuDriversOnly), "start Level Zero");
}

}  // namespace ks::level_zero
