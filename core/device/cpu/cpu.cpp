#include "device/cpu/cpu.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include <dlfcn.h>
#include <fmt/format.h>

#include "device/cpu/caches.h"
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
  using Factory = decltype(&ksMakeLlvmCompiler);

  explicit CpuBackend(Factory makeCompiler) : makeCompiler_(makeCompiler) {
    compilers_[0].reset(makeCompiler());
  }

  [[nodiscard]] std::string describe() const override { return compilers_[0]->describe(); }
  [[nodiscard]] std::optional<Target> target() const override { return hostTarget(); }

  Result<> compile(const Module& module) override {
    std::unique_ptr<LlvmCompiler>& compiler = compilers_[module.side];
    if (!compiler) compiler.reset(makeCompiler_());
    return compiler->load(module).transform(
        [&](auto kernels) { kernels_[module.side] = std::move(kernels); });
  }

  Result<> prepare(const LaunchPlan& plan) override {
    int64_t threads = 1;
    for (const Launch& launch : plan.launches) threads = std::clamp(launch.tasks, threads, plan.threads);
    if (!pool_ || std::cmp_not_equal(pool_->size(), threads)) pool_.emplace(threads);
    KS_TRY(allocate(plan));
    calls_.clear();
    for (const Launch& launch : plan.launches) {
      const JitKernel& kernel = kernels_[launch.side][launch.entry];
      Call& call = calls_.emplace_back(kernel.entry, launch.tasks, launch.grain);
      for (const auto& locals : locals_) call.arguments.push_back(argumentsOf(launch, locals));
      if (call.arguments[0].size() == kernel.arguments) continue;
      return fail(
          fmt::format("kernel {} of the code has {} parameters before its tasks, and the program passes {}",
                      launch.entry + 1, kernel.arguments, call.arguments[0].size()));
    }
    return {};
  }

  std::span<std::byte> memory(size_t buffer) override { return buffers_[buffer].bytes(); }

  Result<> launch(size_t position) override {
    const Call& call = calls_[position];
    const auto job = [&call](size_t thread, int64_t first, int64_t end) {
      call.entry(call.arguments[thread].data(), first, end);
    };
    pool_->run(call.tasks, job, call.grain);
    return {};
  }

  /// The pool does it, so that its threads are as awake afterwards as they are after a launch.
  Result<> evict() override {
    constexpr size_t kPieceBytes = size_t{64} << 10;
    std::vector<std::span<std::byte>> pieces;
    const auto add = [&](const GuardedMemory& memory) {
      for (std::span rest = memory.bytes(); !rest.empty(); rest = rest.subspan(pieces.back().size()))
        pieces.push_back(rest.first(std::min(rest.size(), kPieceBytes)));
    };
    std::ranges::for_each(buffers_, add);
    for (const Memories& locals : locals_) std::ranges::for_each(locals, add);
    pool_->run(std::ssize(pieces), [&pieces](size_t /*thread*/, int64_t first, int64_t end) {
      for (int64_t piece = first; piece < end; ++piece) evictFromCaches(pieces[piece]);
    });
    return {};
  }

  Result<std::string> translate(const Module& module, MachineFormat format) override {
    return compilers_[0]->translate(module, format);
  }

 private:
  using Memories = std::vector<GuardedMemory>;

  struct Call {
    JitKernel::Entry entry;
    int64_t tasks;
    int64_t grain;
    std::vector<std::vector<int64_t>> arguments;  ///< For each thread.
  };

  static Result<> append(Memories& memories, int64_t bytes, size_t firstColour, std::string_view purpose) {
    return GuardedMemory::allocate(bytes, firstColour + memories.size(), purpose)
        .transform([&](GuardedMemory memory) { memories.push_back(std::move(memory)); });
  }

  Result<> allocate(const LaunchPlan& plan) {
    buffers_.resize(plan.keptBuffers);
    locals_.clear();
    for (const BufferPlan& buffer : std::span(plan.buffers).subspan(plan.keptBuffers)) {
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

  Factory makeCompiler_;
  BySide<std::unique_ptr<LlvmCompiler>> compilers_;  ///< Each holds one module.
  BySide<std::vector<JitKernel>> kernels_;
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
  return std::make_unique<CpuBackend>(reinterpret_cast<CpuBackend::Factory>(factory));
}

}  // namespace ks
