#include "device/vulkan/vulkan.h"

#include <algorithm>

#include "device/vulkan/loop_guard.h"
#include "device/vulkan/pipelines.h"

namespace ks {
namespace vulkan {
namespace {

/// Data goes to and from the device's own memory in pieces of this size.
constexpr size_t kStagingBytes = size_t{4} << 20;
/// Recorded commands take memory, so a long timing is submitted in parts.
constexpr int64_t kLaunchesPerSubmit = 1024;

template <typename Work>
auto attempt(const Work& work) -> Result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const Failure& failure) {
    return fail(failure.what());
  }
}

class VulkanBackend final : public Backend {
 public:
  explicit VulkanBackend(size_t ordinal) : adapter_(findAdapter(instance_, ordinal)) {}

  [[nodiscard]] std::string describe() const override { return adapter_.describe(); }
  [[nodiscard]] bool simulated() const override { return adapter_.isSoftware(); }

  Result<> compile(const Module& module) override {
    auto instructions = spirv::decode(module.words);
    if (!instructions) return std::unexpected(std::move(instructions).error());
    return attempt([&] { load(module, *instructions); });
  }

  Result<> prepare(const LaunchPlan& plan) override {
    return attempt([&] {
      if (!pipelines_) throw Failure("no module is compiled");
      data_ = {};
      data_.plan = plan;
      allocate();
      bind();
    });
  }

  std::span<std::byte> memory(size_t buffer) override {
    std::vector<std::byte>& copy = data_.hostCopies[buffer];
    copy.resize(data_.plan.buffers[buffer].bytes);
    return copy;
  }

  Result<> toDevice(size_t buffer) override {
    return inPieces(buffer, [&](std::span<std::byte> piece, size_t offset) {
      std::ranges::copy(piece, staging_.mapped.begin());
      copy(staging_, data_.buffers[buffer], {.dstOffset = offset, .size = piece.size()});
    });
  }

  Result<> toHost(size_t buffer) override {
    return inPieces(buffer, [&](std::span<std::byte> piece, size_t offset) {
      copy(data_.buffers[buffer], staging_, {.srcOffset = offset, .size = piece.size()});
      std::ranges::copy(staging_.mapped.first(piece.size()), piece.begin());
    });
  }

  Result<> launch(size_t position) override {
    return attempt([&] {
      gpu_->run([&](VkCommandBuffer commands) { dispatch(commands, position); });
      if (guard_) guard_->check();
    });
  }

  Result<double> time(size_t launches, int64_t repeats) override {
    return attempt([&] {
      const int64_t batch = std::max<int64_t>(kLaunchesPerSubmit / std::max<size_t>(launches, 1), 1);
      double milliseconds = 0;
      for (int64_t done = 0; done < repeats; done += batch) {
        milliseconds += timeBatch(launches, std::min(batch, repeats - done));
      }
      if (guard_) guard_->check();
      return milliseconds;
    });
  }

 private:
  /// What `prepare` makes.
  struct Data {
    LaunchPlan plan;
    std::vector<Buffer> buffers;
    std::vector<std::vector<std::byte>> hostCopies;  ///< Empty until the host asks for one.
    DescriptorSets descriptors;
  };

  void load(const Module& module, std::span<const spirv::Instruction> instructions) {
    data_ = {};
    pipelines_.reset();
    guard_.reset();
    Needs needs = needsOf(instructions);
    const bool guarded = LoopGuard::isNeeded(adapter_, needs);
    const uint32_t guardBinding = guarded ? needs.bindings++ : 0;
    openGpu(needs);

    std::vector<uint32_t> words = module.words;
    if (guarded) {
      guard_ = std::make_unique<LoopGuard>(*gpu_, guardBinding);
      words =
          LoopGuard::addTo(std::span(module.words).first(spirv::kHeaderWords), instructions, guardBinding);
    }
    pipelines_ = std::make_unique<Pipelines>(*gpu_, words, module.entries, needs);
  }

  /// Features are fixed when a device is opened, which is slow, so it stays open while they are enough.
  void openGpu(Needs needs) {
    const bool enough = staging_.handle && std::ranges::includes(capabilities_, needs.capabilities);
    needs.capabilities.insert_range(capabilities_);
    const Features features = featuresFor(needs, adapter_);
    if (enough) return;
    staging_ = {};
    gpu_.reset();
    gpu_ = std::make_unique<Gpu>(instance_.api(), adapter_, features);
    staging_ = gpu_->hostBuffer(kStagingBytes);
    capabilities_ = needs.capabilities;
  }

  void allocate() {
    for (const BufferPlan& buffer : data_.plan.buffers) checkBufferSize(buffer.name, buffer.bytes, adapter_);
    for (const BufferPlan& buffer : data_.plan.buffers)
      data_.buffers.push_back(gpu_->deviceBuffer(buffer.bytes));
    data_.hostCopies.resize(data_.buffers.size());
    gpu_->run([&](VkCommandBuffer commands) {
      for (const Buffer& buffer : data_.buffers) {
        gpu_->api().vkCmdFillBuffer(commands, buffer.handle.get(), 0, VK_WHOLE_SIZE, 0);
      }
    });
  }

  void bind() {
    std::vector<Bindings> kernels;
    for (const Launch& launch : data_.plan.launches) {
      Bindings& bindings = kernels.emplace_back();
      for (const uint32_t buffer : launch.buffers) bindings.push_back(data_.buffers[buffer].handle.get());
      if (!guard_) continue;
      bindings.resize(guard_->binding());
      bindings.push_back(guard_->buffer());
    }
    data_.descriptors = pipelines_->bind(kernels);
  }

  Result<> inPieces(size_t buffer, const std::function<void(std::span<std::byte>, size_t)>& transfer) {
    return attempt([&] {
      const std::span<std::byte> bytes = memory(buffer);
      for (size_t offset = 0; offset < bytes.size(); offset += kStagingBytes) {
        transfer(bytes.subspan(offset, std::min(kStagingBytes, bytes.size() - offset)), offset);
      }
    });
  }

  void copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region) const {
    gpu_->run([&](VkCommandBuffer commands) {
      gpu_->api().vkCmdCopyBuffer(commands, from.handle.get(), to.handle.get(), 1, &region);
    });
  }

  void dispatch(VkCommandBuffer commands, size_t position) const {
    const Launch& launch = data_.plan.launches[position];
    pipelines_->dispatch(commands, position, data_.descriptors.sets[position], launch.variables,
                         groupsFor(launch.tasks, adapter_));
  }

  [[nodiscard]] double timeBatch(size_t launches, int64_t repeats) const {
    return gpu_->time([&](VkCommandBuffer commands) {
      for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        for (size_t position = 0; position < launches; ++position) {
          dispatch(commands, position);
          gpu_->barrier(commands);
        }
      }
    });
  }

  // Each depends on those above it, and so is destroyed before them.
  Instance instance_;
  Adapter adapter_;
  std::unique_ptr<Gpu> gpu_;
  std::set<spv::Capability> capabilities_;  ///< What `gpu_` was opened for.
  Buffer staging_;
  std::unique_ptr<LoopGuard> guard_;
  std::unique_ptr<Pipelines> pipelines_;
  Data data_;
};

}  // namespace
}  // namespace vulkan

Result<std::unique_ptr<Backend>> openVulkan(size_t ordinal) {
  return vulkan::attempt(
      [&]() -> std::unique_ptr<Backend> { return std::make_unique<vulkan::VulkanBackend>(ordinal); });
}

}  // namespace ks
