#include "device/vulkan/vulkan.h"

#include <algorithm>

#include "device/vulkan/float_modes.h"
#include "device/vulkan/loop_guard.h"
#include "device/vulkan/pipelines.h"

namespace ks {
namespace vulkan {
namespace {

/// Data goes to and from the device's own memory in pieces of this size.
constexpr size_t kStagingBytes = size_t{4} << 20;

class VulkanBackend final : public DriverBackend {
 public:
  explicit VulkanBackend(size_t ordinal) : adapter_(findAdapter(instance_, ordinal)) {}

  [[nodiscard]] std::string describe() const override { return adapter_.describe(); }
  [[nodiscard]] bool simulated() const override { return adapter_.isSoftware(); }
  [[nodiscard]] std::optional<Target> target() const override { return gpuTarget("vulkan", adapter_.limits); }

 private:
  void load(const Module& module) override {
    const auto instructions = spirv::decode(module.words);
    if (!instructions) throw DriverFailure(instructions.error().message);
    descriptors_ = {};
    buffers_.clear();
    pipelines_.reset();
    guard_.reset();
    Needs needs = needsOf(*instructions);
    const bool guarded = LoopGuard::isNeeded(adapter_, needs);
    const uint32_t guardBinding = guarded ? needs.bindings++ : 0;
    openGpu(needs);

    std::vector<uint32_t> words = module.words;
    if (guarded) {
      guard_ = std::make_unique<LoopGuard>(*gpu_, guardBinding);
      words =
          LoopGuard::addTo(std::span(module.words).first(spirv::kHeaderWords), *instructions, guardBinding);
    }
    pipelines_ = std::make_unique<Pipelines>(*gpu_, withFloatModes(words, adapter_), module.entries, needs);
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

  void allocate() override {
    checkBufferSizes(plan(), adapter_.name(), mostBufferBytes(adapter_));
    descriptors_ = {};
    buffers_.clear();
    for (const BufferPlan& buffer : plan().buffers) buffers_.push_back(gpu_->deviceBuffer(buffer.bytes));
    gpu_->run([&](VkCommandBuffer commands) {
      for (const Buffer& buffer : buffers_) {
        gpu_->api().vkCmdFillBuffer(commands, buffer.handle.get(), 0, VK_WHOLE_SIZE, 0);
      }
    });
    bind();
  }

  void bind() {
    std::vector<Bindings> kernels;
    for (const Launch& launch : plan().launches) {
      Bindings& bindings = kernels.emplace_back();
      for (const uint32_t buffer : launch.buffers) bindings.push_back(buffers_[buffer].handle.get());
      if (!guard_) continue;
      bindings.resize(guard_->binding());
      bindings.push_back(guard_->buffer());
    }
    descriptors_ = pipelines_->bind(kernels);
  }

  void write(size_t buffer, std::span<const std::byte> bytes) override {
    for (size_t offset = 0; offset < bytes.size(); offset += kStagingBytes) {
      const auto piece = bytes.subspan(offset, std::min(kStagingBytes, bytes.size() - offset));
      std::ranges::copy(piece, staging_.mapped.begin());
      copy(staging_, buffers_[buffer], {.dstOffset = offset, .size = piece.size()});
    }
  }

  void read(size_t buffer, std::span<std::byte> bytes) override {
    for (size_t offset = 0; offset < bytes.size(); offset += kStagingBytes) {
      const auto piece = bytes.subspan(offset, std::min(kStagingBytes, bytes.size() - offset));
      copy(buffers_[buffer], staging_, {.srcOffset = offset, .size = piece.size()});
      std::ranges::copy(staging_.mapped.first(piece.size()), piece.begin());
    }
  }

  void copy(const Buffer& from, const Buffer& to, const VkBufferCopy& region) const {
    gpu_->run([&](VkCommandBuffer commands) {
      gpu_->api().vkCmdCopyBuffer(commands, from.handle.get(), to.handle.get(), 1, &region);
    });
  }

  void dispatch(VkCommandBuffer commands, size_t position) const {
    const Launch& launch = plan().launches[position];
    pipelines_->dispatch(commands, position, descriptors_.sets[position], launch.variables,
                         groupsFor(launch, adapter_.properties.limits.maxComputeWorkGroupCount[0]));
  }

  void run(size_t position) override {
    gpu_->run([&](VkCommandBuffer commands) { dispatch(commands, position); });
    if (guard_) guard_->check();
  }

  double runTimed(std::span<const size_t> positions) override {
    const double milliseconds = gpu_->time([&](VkCommandBuffer commands) {
      for (const size_t position : positions) {
        dispatch(commands, position);
        gpu_->barrier(commands);
      }
    });
    if (guard_) guard_->check();
    return milliseconds;
  }

  // Each depends on those above it, and so is destroyed before them.
  Instance instance_;
  Adapter adapter_;
  std::unique_ptr<Gpu> gpu_;
  std::set<spv::Capability> capabilities_;  ///< What `gpu_` was opened for.
  Buffer staging_;
  std::unique_ptr<LoopGuard> guard_;
  std::unique_ptr<Pipelines> pipelines_;
  std::vector<Buffer> buffers_;
  DescriptorSets descriptors_;
};

}  // namespace
}  // namespace vulkan

Result<std::unique_ptr<Backend>> openVulkan(size_t ordinal) {
  return attempt(
      [&]() -> std::unique_ptr<Backend> { return std::make_unique<vulkan::VulkanBackend>(ordinal); });
}

}  // namespace ks
