/// A module's kernels, compiled by the driver, and the descriptor sets that hand them their buffers.
#pragma once

#include "device/vulkan/gpu.h"

namespace ks::vulkan {

/// The buffer for each binding of a kernel, or null where it has none.
using Bindings = std::vector<VkBuffer>;

struct DescriptorSets {
  Owned<VkDescriptorPool> pool;
  std::vector<VkDescriptorSet> sets;  ///< One for each kernel. Freed with their pool.
};

/// All the kernels share one layout, which is as large as the most demanding needs.
class Pipelines {
 public:
  Pipelines(const Gpu& gpu, std::span<const uint32_t> words, std::span<const std::string> entries,
            const Needs& needs);

  [[nodiscard]] DescriptorSets bind(std::span<const Bindings> kernels) const;
  void dispatch(VkCommandBuffer commands, size_t kernel, VkDescriptorSet buffers,
                std::span<const int64_t> sizes, uint32_t groups) const;

 private:
  void makeLayouts();
  [[nodiscard]] Owned<VkPipeline> compile(VkShaderModule module, const std::string& entry,
                                          bool hasWarps) const;
  [[nodiscard]] VkDescriptorSet makeSet(VkDescriptorPool pool, const Bindings& bindings) const;

  const Gpu& gpu_;
  const Api& api_;
  uint32_t bindings_;
  uint32_t pushConstantBytes_;
  Owned<VkDescriptorSetLayout> setLayout_;
  Owned<VkPipelineLayout> layout_;
  std::vector<Owned<VkPipeline>> kernels_;
};

}  // namespace ks::vulkan
