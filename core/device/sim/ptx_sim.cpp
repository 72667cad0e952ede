#include "device/sim/ptx_sim.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "device/sim/ptx_machine.h"

namespace ks {
namespace {

/// So few that even small kernels go round their grid-stride loop.
constexpr int64_t kMaxBlocks = 8;
constexpr int64_t kMaxBlockThreads = 1024;

class PtxSim final : public Backend {
 public:
  [[nodiscard]] std::string describe() const override { return "a PTX simulator on the host"; }

  Result<> compile(const Module& module) override {
    text_ = module.text;
    kernels_.clear();
    std::vector<sim::Kernel> parsed;
    try {
      parsed = sim::parsePtx(text_);
    } catch (const sim::Fault& fault) {
      return failure(fault);
    }
    for (const std::string& entry : module.entries) {
      const auto found = std::ranges::find(parsed, entry, &sim::Kernel::name);
      if (found == parsed.end()) return fail(fmt::format("the PTX has no entry '{}'", entry));
      kernels_.push_back(*found);
    }
    return {};
  }

  Result<> prepare(const LaunchPlan& plan) override {
    plan_ = plan;
    buffers_.clear();
    for (const BufferPlan& buffer : plan.buffers) buffers_.emplace_back(buffer.bytes);
    return {};
  }

  std::span<std::byte> memory(size_t buffer) override { return buffers_[buffer]; }

  Result<> launch(size_t position) override {
    const sim::Kernel& kernel = kernels_.at(position);
    const Launch& launch = plan_.launches[position];
    // An empty axis still gets a block or a thread, for what the kernel does outside that axis.
    const sim::Grid grid{std::clamp<int64_t>(launch.tasks, 1, kMaxBlocks),
                         std::max<int64_t>(launch.blockThreads, 1)};
    KS_TRY(checkLaunch(kernel, grid, launch.buffers.size() + launch.variables.size()));

    std::vector<sim::GlobalBuffer> buffers;
    for (const uint32_t buffer : launch.buffers)
      buffers.push_back({plan_.buffers[buffer].name, memory(buffer)});
    try {
      sim::runKernel(kernel, grid, buffers, launch.variables);
    } catch (const sim::Fault& fault) {
      return failure(fault);
    }
    return {};
  }

 private:
  /// What a driver would refuse.
  static Result<> checkLaunch(const sim::Kernel& kernel, sim::Grid grid, size_t arguments) {
    const size_t parameters =
        std::ranges::count(kernel.variables, sim::StateSpace::Param, &sim::Variable::space);
    if (parameters != arguments) {
      return fail(
          fmt::format("'{}' takes {} parameters, and was given {}", kernel.name, parameters, arguments));
    }
    if (grid.blockThreads > kMaxBlockThreads ||
        grid.blockThreads != kernel.requiredThreads.value_or(grid.blockThreads)) {
      return fail(fmt::format("'{}' cannot run with {} threads in a block", kernel.name, grid.blockThreads));
    }
    return {};
  }

  [[nodiscard]] std::unexpected<Diagnostic> failure(const sim::Fault& fault) const {
    auto lines = std::views::split(text_, '\n') | std::views::drop(fault.line - 1);
    const std::string_view line = lines.empty() ? "" : std::string_view(lines.front());
    return fail(fmt::format("PTX line {}: {}\n  {}", fault.line, fault.message, line));
  }

  std::string text_;
  std::vector<sim::Kernel> kernels_;  ///< In launch order.
  LaunchPlan plan_;
  std::vector<std::vector<std::byte>> buffers_;
};

}  // namespace

std::unique_ptr<Backend> openPtxSim() { return std::make_unique<PtxSim>(); }

}  // namespace ks
