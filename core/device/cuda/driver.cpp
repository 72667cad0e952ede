#include "device/cuda/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace ks::cuda {
namespace {

constexpr const char* kLibrary = "libcuda.so.1";

template <typename Signature>
Result<> lookUp(void* library, const char* symbol, Signature*& function) {
  function = reinterpret_cast<Signature*>(dlsym(library, symbol));
  if (function != nullptr) return {};
  return fail(fmt::format("NVIDIA's driver is too old: it has no {}", symbol));
}

}  // namespace

Result<> Driver::check(Status status, std::string_view attempt) const {
  if (status == kSuccess) return {};
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(status, &name) != kSuccess || cuGetErrorString(status, &text) != kSuccess) {
    return fail(fmt::format("cannot {}: the driver gave error {}", attempt, status));
  }
  return fail(fmt::format("cannot {}: {} ({})", attempt, text, name));
}

Result<Driver> loadDriver() {
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return fail(fmt::format("cannot open NVIDIA's driver: {}", dlerror()),
                "the device ptx-sim runs PTX without a GPU");
  }
  Driver driver;
#define KS_LOOK_UP(name, suffix, ...) KS_TRY(lookUp(library, "cu" #name suffix, driver.cu##name));
  KS_CUDA_FUNCTIONS(KS_LOOK_UP)
#undef KS_LOOK_UP
  KS_TRY(driver.check(driver.cuInit(0), "start NVIDIA's driver"));
  return driver;
}

}  // namespace ks::cuda
