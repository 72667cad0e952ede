#include "device/worker/driver.h"

#include <algorithm>
#include <limits>

#include <dlfcn.h>
#include <fmt/format.h>

namespace ks {
namespace {

/// Recorded commands take memory, so a long timing is submitted in parts.
constexpr size_t kLaunchesPerSubmit = 1024;
/// The most that a target may have. No schedule would gain from more.
constexpr int64_t kMostBlockThreads = 1024;
constexpr int64_t kMostSharedBytes = int64_t{1} << 30;
constexpr int64_t kMostCores = 65536;

}  // namespace

DriverLibrary::DriverLibrary(const char* file, std::string role, std::string hint)
    : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)), role_(std::move(role)) {
  if (handle_ == nullptr)
    throw DriverFailure(fmt::format("cannot open {}: {}", role_, dlerror()), std::move(hint));
}

void* DriverLibrary::address(const char* name) const {
  void* found = dlsym(handle_, name);
  if (found == nullptr) throw DriverFailure(fmt::format("{} is too old: it has no {}", role_, name));
  return found;
}

void checkOrdinal(std::string_view api, std::string_view kind, size_t ordinal, size_t count) {
  if (count == 0) throw DriverFailure(fmt::format("no {} driver found a device", api));
  if (ordinal < count) return;
  throw DriverFailure(fmt::format("there is no {0}:{1}: the last is {0}:{2}", kind, ordinal, count - 1));
}

void checkBufferSizes(const LaunchPlan& plan, std::string_view device, uint64_t mostBytes) {
  for (const BufferPlan& buffer : plan.buffers) {
    if (std::cmp_less_equal(buffer.bytes, mostBytes)) continue;
    throw DriverFailure(fmt::format("the buffer '{}' has {} bytes, but {} allows {}", buffer.name,
                                    buffer.bytes, device, mostBytes));
  }
}

uint32_t groupsFor(const Launch& launch, int64_t mostGroups) {
  // Some drivers count a launch's threads in 32 bits.
  const int64_t most = std::min(mostGroups, std::numeric_limits<int32_t>::max() / launch.blockThreads);
  // An empty grid still gets a workgroup, for what the kernel does outside it.
  return static_cast<uint32_t>(std::max<int64_t>(std::min(launch.tasks, most), 1));
}

Target gpuTarget(std::string_view name, const GpuLimits& limits) {
  Target target = findTarget(name).value();
  if (limits.cores > 0) target.cores = std::min(limits.cores, kMostCores);
  target.blockThreads = std::min(limits.blockThreads, kMostBlockThreads);
  target.warpThreads = limits.warpThreads;
  target.sharedBytes = std::min(limits.sharedBytes, kMostSharedBytes);
  return target;
}

Result<> DriverBackend::compile(const Module& module) {
  return attempt([&] {
    load(module);
    isCompiled_ = true;
  });
}

Result<> DriverBackend::prepare(const LaunchPlan& plan) {
  if (!isCompiled_) return fail("no module is compiled");
  plan_ = plan;
  hostCopies_.resize(plan.keptBuffers);
  hostCopies_.resize(plan.buffers.size());
  KS_TRY(attempt([&] { allocate(); }));
  for (size_t buffer = 0; buffer < plan.keptBuffers; ++buffer) KS_TRY(toDevice(buffer));
  return {};
}

std::span<std::byte> DriverBackend::memory(size_t buffer) {
  hostCopies_[buffer].resize(plan_.buffers[buffer].bytes);
  return hostCopies_[buffer];
}

Result<> DriverBackend::toDevice(size_t buffer) {
  if (memory(buffer).empty()) return {};
  return attempt([&] { write(buffer, memory(buffer)); });
}

Result<> DriverBackend::toHost(size_t buffer) {
  if (memory(buffer).empty()) return {};
  return attempt([&] { read(buffer, memory(buffer)); });
}

Result<> DriverBackend::launch(size_t position) {
  return attempt([&] { run(position); });
}

Result<double> DriverBackend::time(Launches launches, int64_t repeats) {
  return attempt([&] {
    double milliseconds = 0;
    std::vector<size_t> batch;
    for (int64_t left = repeats; left > 0 && launches.first < launches.end; --left) {
      for (size_t position = launches.first; position < launches.end; ++position) batch.push_back(position);
      if (left == 1 || batch.size() >= kLaunchesPerSubmit) milliseconds += runTimed(std::exchange(batch, {}));
    }
    return milliseconds;
  });
}

}  // namespace ks
