#include "device/vulkan/pipelines.h"

#include <algorithm>

#include <fmt/format.h>

namespace ks::vulkan {

Pipelines::Pipelines(const Gpu& gpu, std::span<const uint32_t> words, std::span<const std::string> entries,
                     const Needs& needs)
    : gpu_(gpu), api_(gpu.api()), bindings_(needs.bindings), pushConstantBytes_(needs.pushConstantBytes) {
  makeLayouts();
  const Owned<VkShaderModule> module = gpu.make(api_.vkCreateShaderModule, api_.vkDestroyShaderModule,
                                                {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                 .codeSize = words.size_bytes(),
                                                 .pCode = words.data()},
                                                "load the module");
  for (const std::string& entry : entries) {
    kernels_.push_back(compile(module.get(), entry, needs.kernelsWithWarps.contains(entry)));
  }
}

void Pipelines::makeLayouts() {
  std::vector<VkDescriptorSetLayoutBinding> bindings(bindings_);
  for (uint32_t binding = 0; binding < bindings_; ++binding) {
    bindings[binding] = {.binding = binding,
                         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                         .descriptorCount = 1,
                         .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  }
  setLayout_ = gpu_.make(api_.vkCreateDescriptorSetLayout, api_.vkDestroyDescriptorSetLayout,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                          .bindingCount = bindings_,
                          .pBindings = bindings.data()},
                         "lay out the buffers");
  VkDescriptorSetLayout setLayout = setLayout_.get();
  const VkPushConstantRange sizes{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = pushConstantBytes_};
  layout_ = gpu_.make(api_.vkCreatePipelineLayout, api_.vkDestroyPipelineLayout,
                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                       .setLayoutCount = 1,
                       .pSetLayouts = &setLayout,
                       .pushConstantRangeCount = pushConstantBytes_ > 0 ? 1U : 0U,
                       .pPushConstantRanges = &sizes},
                      "lay out the arguments");
}

Owned<VkPipeline> Pipelines::compile(VkShaderModule module, const std::string& entry, bool hasWarps) const {
  const Adapter& adapter = gpu_.adapter();
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = static_cast<uint32_t>(adapter.limits.warpThreads)};
  constexpr VkFlags kFullSubgroups = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = hasWarps && adapter.requiresWarpSize ? &size : nullptr,
                .flags = hasWarps ? kFullSubgroups : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = entry.c_str()},
      .layout = layout_.get()};
  VkPipeline pipeline = nullptr;
  check(api_.vkCreateComputePipelines(gpu_.device(), nullptr, 1, &info, nullptr, &pipeline),
        fmt::format("compile the kernel '{}'", entry));
  return gpu_.own(pipeline, api_.vkDestroyPipeline);
}

DescriptorSets Pipelines::bind(std::span<const Bindings> kernels) const {
  // A pool cannot be empty.
  const auto sets = static_cast<uint32_t>(std::max<size_t>(kernels.size(), 1));
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sets * std::max(bindings_, 1U)};
  DescriptorSets bound;
  bound.pool = gpu_.make(api_.vkCreateDescriptorPool, api_.vkDestroyDescriptorPool,
                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                          .maxSets = sets,
                          .poolSizeCount = 1,
                          .pPoolSizes = &size},
                         "make a pool of descriptors");
  for (const Bindings& bindings : kernels) bound.sets.push_back(makeSet(bound.pool.get(), bindings));
  return bound;
}

VkDescriptorSet Pipelines::makeSet(VkDescriptorPool pool, const Bindings& bindings) const {
  if (bindings.size() > bindings_)
    throw DriverFailure("a kernel is given more buffers than its module declares");
  VkDescriptorSetLayout layout = setLayout_.get();
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = nullptr;
  check(api_.vkAllocateDescriptorSets(gpu_.device(), &info, &set), "make a descriptor set");
  for (uint32_t binding = 0; binding < bindings.size(); ++binding) {
    if (bindings[binding] == nullptr) continue;
    const VkDescriptorBufferInfo buffer{.buffer = bindings[binding], .range = VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &buffer};
    api_.vkUpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
  }
  return set;
}

void Pipelines::dispatch(VkCommandBuffer commands, size_t kernel, VkDescriptorSet buffers,
                         std::span<const int64_t> sizes, uint32_t groups) const {
  if (sizes.size_bytes() > pushConstantBytes_)
    throw DriverFailure("a kernel is given more sizes than its module declares");
  api_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernels_.at(kernel).get());
  api_.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1, &buffers, 0,
                               nullptr);
  if (!sizes.empty()) {
    api_.vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            static_cast<uint32_t>(sizes.size_bytes()), sizes.data());
  }
  api_.vkCmdDispatch(commands, groups, 1, 1);
}

}  // namespace ks::vulkan
