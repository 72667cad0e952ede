#include "device/level_zero/gpu.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

namespace ks::level_zero {
namespace {

constexpr size_t kAlignment = 64;
constexpr uint64_t kForever = std::numeric_limits<uint64_t>::max();

std::string textOf(const Api& api, ZeBuildLog* log) {
  size_t bytes = 0;
  if (log == nullptr || api.zeModuleBuildLogGetString(log, &bytes, nullptr) != Status::Success) return "";
  std::string text(bytes, '\0');
  check(api.zeModuleBuildLogGetString(log, &bytes, text.data()), "read the build log");
  std::erase(text, '\0');
  return text;
}

}  // namespace

Gpu::Gpu(const Api& api, const Adapter& adapter) : api_(api), adapter_(adapter) {
  const std::string attempt = fmt::format("open {}", adapter.name());
  ZeDevice* device = adapter.handle;
  const ContextDesc context;
  context_ = make(attempt, api.zeContextCreate, api.zeContextDestroy, adapter.driver, &context);
  const CommandQueueDesc queue{.ordinal = adapter.queueGroup};
  queue_ = make(attempt, api.zeCommandQueueCreate, api.zeCommandQueueDestroy, context_.get(), device, &queue);
  const CommandListDesc list{.commandQueueGroupOrdinal = adapter.queueGroup};
  list_ = make(attempt, api.zeCommandListCreate, api.zeCommandListDestroy, context_.get(), device, &list);
  const EventPoolDesc pool{.flags = kEventPoolIsHostVisible | kEventPoolHasTimestamps, .count = 2};
  eventPool_ =
      make(attempt, api.zeEventPoolCreate, api.zeEventPoolDestroy, context_.get(), &pool, 1U, &device);
  const auto event = [&](uint32_t index) {
    const EventDesc which{.index = index, .signal = kEventScopeHost};
    return make(attempt, api.zeEventCreate, api.zeEventDestroy, eventPool_.get(), &which);
  };
  first_ = event(0);
  last_ = event(1);
}

Owned<void*> Gpu::allocate(size_t bytes) const {
  const DeviceMemAllocDesc where;
  void* address = nullptr;
  check(api_.zeMemAllocDevice(context_.get(), &where, bytes, kAlignment, adapter_.handle, &address),
        fmt::format("allocate {} bytes", bytes));
  return {address, [this](void* owned) { api_.zeMemFree(context_.get(), owned); }};
}

Owned<ZeModule*> Gpu::build(std::span<const uint32_t> words) const {
  const ModuleDesc source{
      .inputSize = words.size_bytes(),
      .inputModule = words.data(),
      .buildFlags = adapter_.roundsCorrectly() ? "-ze-fp32-correctly-rounded-divide-sqrt" : ""};
  ZeModule* module = nullptr;
  ZeBuildLog* written = nullptr;
  const Status status = api_.zeModuleCreate(context_.get(), adapter_.handle, &source, &module, &written);
  const Owned<ZeBuildLog*> log(written, api_.zeModuleBuildLogDestroy);
  if (const std::string text = status == Status::Success ? "" : textOf(api_, written); !text.empty()) {
    throw DriverFailure("the driver cannot build the module:\n" + text);
  }
  check(status, "build the module");
  return {module, api_.zeModuleDestroy};
}

void Gpu::run(const std::function<void(ZeList*)>& record) const {
  ZeList* list = list_.get();
  check(api_.zeCommandListReset(list), "record commands");
  record(list);
  check(api_.zeCommandListClose(list), "record commands");
  check(api_.zeCommandQueueExecuteCommandLists(queue_.get(), 1, &list, nullptr), "submit commands");
  check(api_.zeCommandQueueSynchronize(queue_.get(), kForever), "finish the commands");
}

KernelTimestampResult Gpu::takeTimestamps(ZeEvent* event) const {
  KernelTimestampResult stamps;
  check(api_.zeEventQueryKernelTimestamp(event, &stamps), "read the device's clock");
  check(api_.zeEventHostReset(event), "read the device's clock");
  return stamps;
}

double Gpu::time(size_t count, const LaunchRecorder& record) const {
  run([&](ZeList* list) {
    record(list, 0, first_.get());
    for (size_t number = 1; number < count; ++number) {
      check(api_.zeCommandListAppendBarrier(list, nullptr, 0, nullptr), "record commands");
      record(list, number, number + 1 == count ? last_.get() : nullptr);
    }
  });
  const KernelTimestampResult first = takeTimestamps(first_.get());
  const KernelTimestampResult last = count == 1 ? first : takeTimestamps(last_.get());
  // The clock wraps round at its own width.
  const uint32_t bits = std::clamp(adapter_.properties.kernelTimestampValidBits, 1U, 64U);
  const uint64_t ticks = (last.globalEnd - first.globalStart) & (~uint64_t{0} >> (64 - bits));
  return static_cast<double>(ticks * adapter_.properties.timerResolution) * 1e-6;
}

}  // namespace ks::level_zero
