#include "device/cpu/cpu.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include <dlfcn.h>
#include <fmt/format.h>

#include "device/cpu/memory.h"
#include "device/cpu/pool.h"
#include "device/llvm/compiler.h"
#include "device/worker/installation.h"

namespace ks {
namespace {

#ifdef KERNELSCOPE_LLVM
constexpr bool kBuiltWithLlvm = true;
#else
constexpr bool kBuiltWithLlvm = false;
#endif

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(std::unique_ptr<LlvmCompiler> compiler) : compiler_(std::move(compiler)) {}

  [[nodiscard]] std::string describe() const override { return compiler_->describe(); }
  [[nodiscard]] std::optional<Target> target() const override { return hostTarget(); }

  Result<> compile(const Module& module) override {
    return compiler_->load(module).transform([&](auto kernels) { kernels_ = std::move(kernels); });
  }

  Result<> prepare(const LaunchPlan& plan) override {
    int64_t threads = 1;
    for (const Launch& launch : plan.launches) threads = std::clamp(launch.tasks, threads, plan.threads);
    if (!pool_ || std::cmp_not_equal(pool_->size(), threads)) pool_.emplace(threads);
    KS_TRY(allocate(plan));
    calls_.clear();
    for (const Launch& launch : plan.launches) {
      const JitKernel& kernel = kernels_[calls_.size()];
      Call& call = calls_.emplace_back(kernel.entry, launch.tasks);
      for (const auto& locals : locals_) call.arguments.push_back(argumentsOf(launch, locals));
      if (call.arguments[0].size() == kernel.arguments) continue;
      return fail(
          fmt::format("kernel {} of the code has {} parameters before its tasks, and the program passes {}",
                      calls_.size(), kernel.arguments, call.arguments[0].size()));
    }
    return {};
  }

  std::span<std::byte> memory(size_t buffer) override { return buffers_[buffer].bytes(); }

  Result<> launch(size_t position) override {
    const Call& call = calls_[position];
    pool_->run(call.tasks, [&call](size_t thread, int64_t first, int64_t end) {
      call.entry(call.arguments[thread].data(), first, end);
    });
    return {};
  }

  Result<std::string> translate(const Module& module, MachineFormat format) override {
    return compiler_->translate(module, format);
  }

 private:
  using Memories = std::vector<GuardedMemory>;

  struct Call {
    JitKernel::Entry entry;
    int64_t tasks;
    std::vector<std::vector<int64_t>> arguments;  ///< For each thread.
  };

  static Result<> append(Memories& memories, int64_t bytes, size_t firstColour, std::string_view purpose) {
    return GuardedMemory::allocate(bytes, firstColour + memories.size(), purpose)
        .transform([&](GuardedMemory memory) { memories.push_back(std::move(memory)); });
  }

  Result<> allocate(const LaunchPlan& plan) {
    buffers_.clear();
    locals_.clear();
    for (const BufferPlan& buffer : plan.buffers) {
      KS_TRY(append(buffers_, buffer.bytes, 0, fmt::format("'{}'", buffer.name)));
    }
    // Kernels run one after another, so they all use the same local memories.
    std::vector<int64_t> localBytes;
    for (const Launch& launch : plan.launches) {
      localBytes.resize(std::max(localBytes.size(), launch.localBytes.size()));
      std::ranges::transform(launch.localBytes, localBytes, localBytes.begin(), std::ranges::max);
    }
    locals_.resize(pool_->size());
    for (Memories& locals : locals_) {
      for (const int64_t bytes : localBytes) KS_TRY(append(locals, bytes, buffers_.size(), "local memory"));
    }
    return {};
  }

  [[nodiscard]] std::vector<int64_t> argumentsOf(const Launch& launch, const Memories& locals) const {
    std::vector<int64_t> arguments;
    const auto pass = [&](const GuardedMemory& memory) {
      arguments.push_back(std::bit_cast<int64_t>(memory.bytes().data()));
    };
    for (const uint32_t buffer : launch.buffers) pass(buffers_[buffer]);
    for (size_t local = 0; local < launch.localBytes.size(); ++local) pass(locals[local]);
    arguments.append_range(launch.variables);
    return arguments;
  }

  std::unique_ptr<LlvmCompiler> compiler_;
  std::vector<JitKernel> kernels_;
  Memories buffers_;
  std::vector<Memories> locals_;  ///< For each thread.
  std::vector<Call> calls_;
  std::optional<ThreadPool> pool_;
};

}  // namespace

Result<std::unique_ptr<Backend>> openCpu() {
  if (!kBuiltWithLlvm)
    return fail("Kernelscope was built without LLVM", "configure it with -DKERNELSCOPE_LLVM=ON");
  // Never closed: LLVM stays for as long as the worker does.
  void* library = dlopen(besideProgram("kernelscope-llvm.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* factory = library != nullptr ? dlsym(library, "ksMakeLlvmCompiler") : nullptr;
  if (factory == nullptr) return fail(fmt::format("cannot load LLVM: {}", dlerror()));
  return std::make_unique<CpuBackend>(
      std::unique_ptr<LlvmCompiler>(reinterpret_cast<decltype(&ksMakeLlvmCompiler)>(factory)()));
}

}  // namespace ks
