#include "device/sim/ptx_sim.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "device/sim/ptx/machine.h"

namespace ks {
namespace {

/// For a kernel that asks how large its grid is: so few that even a small one goes round its grid-stride
/// loop.
constexpr int64_t kStridingBlocks = 8;

class PtxSim final : public Backend {
 public:
  [[nodiscard]] std::string describe() const override { return "a PTX simulator on the host"; }
  [[nodiscard]] bool simulated() const override { return true; }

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
    KS_TRY(run(position, false));
    return {};
  }

  Result<KernelCounts> count(size_t position) override { return run(position, true); }

 private:
  Result<KernelCounts> run(size_t position, bool countsAccesses) {
    const sim::Kernel& kernel = kernels_.at(position);
    const Launch& planned = plan_.launches[position];
    // An empty axis still gets a block or a thread, for what the kernel does outside that axis.
    sim::KernelLaunch launch{.blocks = std::max<int64_t>(planned.tasks, 1),
                             .blockThreads = std::max<int64_t>(planned.blockThreads, 1),
                             .integers = planned.variables,
                             .countsAccesses = countsAccesses};
    if (kernel.readsGridSize) launch.blocks = std::min(launch.blocks, kStridingBlocks);
    for (const uint32_t buffer : planned.buffers) {
      launch.buffers.push_back({plan_.buffers[buffer].name, memory(buffer)});
    }
    KS_TRY(checkLaunch(kernel, launch));
    try {
      return sim::runKernel(kernel, launch);
    } catch (const sim::Fault& fault) {
      return failure(fault);
    }
  }

  /// What a driver would refuse.
  static Result<> checkLaunch(const sim::Kernel& kernel, const sim::KernelLaunch& launch) {
    const size_t parameters = std::ranges::count(kernel.variables, sim::Space::Param, &sim::Variable::space);
    const size_t arguments = launch.buffers.size() + launch.integers.size();
    if (parameters != arguments) {
      return fail(
          fmt::format("'{}' takes {} parameters, and was given {}", kernel.name, parameters, arguments));
    }
    const std::array<int64_t, 3> shape{launch.blockThreads, 1, 1};
    if (launch.blockThreads > kernel.maxThreads || kernel.requiredThreads.value_or(shape) != shape) {
      return fail(fmt::format("'{}' cannot run with {} threads in a block", kernel.name, launch.blockThreads),
                  kernel.requiredThreads
                      ? fmt::format("it requires {}", fmt::join(*kernel.requiredThreads, " x "))
                      : fmt::format("it takes at most {}", kernel.maxThreads));
    }
    return {};
  }

  [[nodiscard]] std::string quote(int number) const {
    auto lines = std::views::split(text_, '\n') | std::views::drop(number - 1);
    std::string line(lines.empty() ? "" : std::string_view(lines.front()));
    // Control bytes would drive the terminal.
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    return fmt::format("\n{:>6} | {}", number, line.erase(0, line.find_first_not_of(' ')));
  }

  [[nodiscard]] std::unexpected<Diagnostic> failure(const sim::Fault& fault) const {
    const bool hasOther = fault.otherLine != 0 && fault.otherLine != fault.line;
    return fail(fmt::format("PTX line {}: {}{}{}", fault.line, fault.message,
                            hasOther ? quote(fault.otherLine) : "", quote(fault.line)),
                fault.hint);
  }

  std::string text_;
  std::vector<sim::Kernel> kernels_;  ///< In launch order.
  LaunchPlan plan_;
  std::vector<std::vector<std::byte>> buffers_;
};

}  // namespace

std::unique_ptr<Backend> openPtxSim() { return std::make_unique<PtxSim>(); }

}  // namespace ks
