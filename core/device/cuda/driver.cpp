#include "device/cuda/driver.h"

#include <fmt/format.h>

namespace ks::cuda {

Driver::Driver() {
  const DriverLibrary library("libcuda.so.1", "NVIDIA's driver", "the device ptx-sim runs PTX without a GPU");
#define KS_FIND(name, suffix, ...) library.find("cu" #name suffix, cu##name);
  KS_CUDA_FUNCTIONS(KS_FIND)
#undef KS_FIND
  check(cuInit(0), "start NVIDIA's driver");
}

std::string Driver::explain(Status status, std::string_view attempt) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(status, &name) != kSuccess || cuGetErrorString(status, &text) != kSuccess) {
    return fmt::format("cannot {}: the driver gave error {}", attempt, status);
  }
  return fmt::format("cannot {}: {} ({})", attempt, text, name);
}

void Driver::check(Status status, std::string_view attempt, std::string_view hint) const {
  if (status != kSuccess) throw DriverFailure(explain(status, attempt), std::string(hint));
}

}  // namespace ks::cuda
