#include "device/level_zero/level_zero.h"

#include <algorithm>

#include <fmt/format.h>

#include "device/level_zero/gpu.h"
#include "device/worker/kernel_module.h"

namespace ks {
namespace level_zero {
namespace {

struct Loaded {
  Owned<ZeModule*> module;
  std::vector<Owned<ZeKernel*>> kernels;
};

class LevelZeroBackend final : public DriverBackend {
 public:
  explicit LevelZeroBackend(size_t ordinal) : adapter_(findAdapter(api_, ordinal)) {}

  [[nodiscard]] std::string describe() const override {
    const bool keepsDenormals = (adapter_.modules.fp32flags & kFloatsKeepDenormals) != 0;
    return fmt::format("{}{}{}", adapter_.name(), simulated() ? ", a software driver" : "",
                       describeFloats(keepsDenormals, adapter_.roundsCorrectly()));
  }
  [[nodiscard]] bool simulated() const override { return adapter_.properties.type == kDeviceTypeCpu; }
  [[nodiscard]] std::optional<Target> target() const override {
    return gpuTarget("opencl", adapter_.limits());
  }

 private:
  void load(const Module& module) override {
    const uint32_t flags = adapter_.modules.flags;
    checkKernelModule(
        module, adapter_.name(),
        {.float64 = (flags & kModuleHasFloat64) != 0, .int64Atomics = (flags & kModuleHasInt64Atomics) != 0});
    if (!gpu_) gpu_ = std::make_unique<Gpu>(api_, adapter_);
    auto& [built, kernels] = modules_[module.side];
    kernels.clear();
    buffers_.clear();
    built = gpu_->build(module.words);
    for (const std::string& entry : module.entries) {
      const KernelDesc which{.kernelName = entry.c_str()};
      kernels.push_back(make(fmt::format("find the kernel '{}'", entry), api_.zeKernelCreate,
                             api_.zeKernelDestroy, built.get(), &which));
    }
  }

  void allocate() override {
    checkBufferSizes(plan(), adapter_.name(), adapter_.properties.maxMemAllocSize);
    checkArgumentCounts(plan(), adapter_.name(), adapter_.modules.maxArgumentsSize);
    buffers_.clear();
    const std::byte zero{};
    gpu_->run([&](ZeList* list) {
      for (const BufferPlan& buffer : plan().buffers) {
        const size_t bytes = std::max<size_t>(buffer.bytes, 1);  // An allocation cannot be empty.
        void* address = buffers_.emplace_back(gpu_->allocate(bytes)).get();
        check(api_.zeCommandListAppendMemoryFill(list, address, &zero, 1, bytes, nullptr, 0, nullptr),
              "fill a buffer");
      }
    });
    for (const Launch& launch : plan().launches) setArguments(launch);
  }

  [[nodiscard]] ZeKernel* kernelOf(const Launch& launch) const {
    return modules_[launch.side].kernels[launch.entry].get();
  }

  void setArguments(const Launch& launch) const {
    ZeKernel* kernel = kernelOf(launch);
    check(api_.zeKernelSetGroupSize(kernel, static_cast<uint32_t>(launch.blockThreads), 1, 1),
          "size the workgroups");
    uint32_t index = 0;
    const auto pass = [&]<typename Value>(Value value) {
      check(api_.zeKernelSetArgumentValue(kernel, index++, sizeof(Value), static_cast<const void*>(&value)),
            "pass an argument");
    };
    for (const uint32_t buffer : launch.buffers) pass(buffers_[buffer].get());
    for (const int64_t size : launch.variables) pass(size);
  }

  void copy(void* to, const void* from, size_t bytes) const {
    gpu_->run([&](ZeList* list) {
      check(api_.zeCommandListAppendMemoryCopy(list, to, from, bytes, nullptr, 0, nullptr), "copy a buffer");
    });
  }

  void write(size_t buffer, std::span<const std::byte> bytes) override {
    copy(buffers_[buffer].get(), bytes.data(), bytes.size());
  }

  void read(size_t buffer, std::span<std::byte> bytes) override {
    copy(bytes.data(), buffers_[buffer].get(), bytes.size());
  }

  void appendLaunch(ZeList* list, size_t position, ZeEvent* signal) const {
    const Launch& launch = plan().launches[position];
    const GroupCount groups{groupsFor(launch, adapter_.compute.maxGroupCount[0]), 1, 1};
    check(api_.zeCommandListAppendLaunchKernel(list, kernelOf(launch), &groups, signal, 0, nullptr),
          "launch the kernel");
  }

  void run(size_t position) override {
    gpu_->run([&](ZeList* list) { appendLaunch(list, position, nullptr); });
  }

  double runTimed(std::span<const size_t> positions) override {
    return gpu_->time(positions.size(), [&](ZeList* list, size_t number, ZeEvent* signal) {
      appendLaunch(list, positions[number], signal);
    });
  }

  // Each depends on those above it, and so is destroyed before them.
  Api api_;
  Adapter adapter_;
  std::unique_ptr<Gpu> gpu_;
  std::vector<Owned<void*>> buffers_;
  BySide<Loaded> modules_;
};

}  // namespace
}  // namespace level_zero

Result<std::unique_ptr<Backend>> openLevelZero(size_t ordinal) {
  return attempt(
      [&]() -> std::unique_ptr<Backend> { return std::make_unique<level_zero::LevelZeroBackend>(ordinal); });
}

}  // namespace ks
