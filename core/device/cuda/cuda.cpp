#include "device/cuda/cuda.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "device/cuda/card.h"

namespace ks {
namespace {

using namespace cuda;

constexpr size_t kLogBytes = 16384;

struct Buffer {
  BufferPlan plan;
  Owned<Pointer> pointer;
  std::vector<std::byte> copy;  ///< Empty until the host asks: most buffers between kernels need none.
};

/// A launch as the driver takes it, made beforehand so that timing includes none of this.
struct ReadyLaunch {
  unsigned blocks = 1;
  unsigned blockThreads = 1;
  std::vector<uint64_t> values;
  std::vector<void*> arguments;  ///< Point into `values`.
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Driver& driver, CardInfo card) : driver_(driver), card_(std::move(card)) {}

  [[nodiscard]] std::string describe() const override { return card_.description; }
  [[nodiscard]] std::optional<Target> target() const override { return card_.target; }

  Result<> compile(const Module& module) override {
    KS_TRY(enterContext());
    functions_.clear();
    image_ = {};
    KS_TRY(load(module));
    for (const std::string& entry : module.entries) {
      KS_TRY(driver_.check(driver_.cuModuleGetFunction(&functions_.emplace_back(), *image_, entry.c_str()),
                           fmt::format("find the entry '{}' in the PTX", entry)));
    }
    return {};
  }

  Result<> prepare(const LaunchPlan& plan) override {
    KS_TRY(enterContext());
    buffers_.clear();
    launches_.clear();
    for (const BufferPlan& buffer : plan.buffers) KS_TRY(allocate(buffer));
    for (const Launch& launch : plan.launches) launches_.push_back(makeReady(launch));
    return {};
  }

  std::span<std::byte> memory(size_t buffer) override {
    buffers_[buffer].copy.resize(buffers_[buffer].plan.bytes);
    return buffers_[buffer].copy;
  }

  Result<> toDevice(size_t buffer) override {
    const std::span<std::byte> bytes = memory(buffer);
    if (bytes.empty()) return {};
    return driver_.check(driver_.cuMemcpyHtoD(*buffers_[buffer].pointer, bytes.data(), bytes.size()),
                         "copy to the GPU");
  }

  Result<> toHost(size_t buffer) override {
    const std::span<std::byte> bytes = memory(buffer);
    if (bytes.empty()) return {};
    return driver_.check(driver_.cuMemcpyDtoH(bytes.data(), *buffers_[buffer].pointer, bytes.size()),
                         "copy from the GPU");
  }

  Result<> launch(size_t position) override {
    KS_TRY(enqueue(position));
    return checkFinished(driver_.cuCtxSynchronize());
  }

  /// The launches queue up between two events, and the host waits only for the last.
  Result<double> time(size_t launches, int64_t repeats) override {
    Owned<Event> start;
    Owned<Event> end;
    KS_TRY(makeEvent(start));
    KS_TRY(makeEvent(end));
    KS_TRY(driver_.check(driver_.cuEventRecord(*start, nullptr), "start the GPU's clock"));
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      for (size_t position = 0; position < launches; ++position) KS_TRY(enqueue(position));
    }
    KS_TRY(driver_.check(driver_.cuEventRecord(*end, nullptr), "stop the GPU's clock"));
    KS_TRY(checkFinished(driver_.cuEventSynchronize(*end)));
    float milliseconds = 0;
    KS_TRY(driver_.check(driver_.cuEventElapsedTime(&milliseconds, *start, *end), "read the GPU's clock"));
    return milliseconds;
  }

 private:
  /// A context takes time and memory on the card, which listing the devices should not.
  Result<> enterContext() {
    if (context_) return {};
    Context context = nullptr;
    KS_TRY(
        driver_.check(driver_.cuDevicePrimaryCtxRetain(&context, card_.card), "make a context on the GPU"));
    Owned<Card> retained(card_.card, driver_.cuDevicePrimaryCtxRelease);
    KS_TRY(driver_.check(driver_.cuCtxSetCurrent(context), "enter the GPU's context"));
    context_ = std::move(retained);
    return {};
  }

  Result<> load(const Module& module) {
    std::string log(kLogBytes, '\0');
    std::array options{JitOption::ErrorLogBuffer, JitOption::ErrorLogBufferSizeBytes};
    // A number stands in the place of the pointer itself.
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size())};
    Image image = nullptr;
    const Status status = driver_.cuModuleLoadDataEx(&image, module.text.c_str(), options.size(),
                                                     options.data(), values.data());
    if (status == kSuccess) {
      image_ = {image, driver_.cuModuleUnload};
      return {};
    }
    std::string message = driver_.check(status, "compile the PTX").error().message;
    log.resize(std::min(log.find('\0'), log.size()));
    if (!log.empty()) message += "\n" + log;
    return fail(std::move(message), module.target == card_.target.name
                                        ? ""
                                        : fmt::format("this GPU's own target is {}", card_.target.name));
  }

  Result<> allocate(const BufferPlan& plan) {
    const size_t bytes = std::max<int64_t>(plan.bytes, 1);  // The driver refuses 0.
    const std::string attempt = fmt::format("allocate {} bytes on the GPU for '{}'", plan.bytes, plan.name);
    Pointer pointer = 0;
    KS_TRY(driver_.check(driver_.cuMemAlloc(&pointer, bytes), attempt));
    buffers_.push_back({plan, {pointer, driver_.cuMemFree}});
    return driver_.check(driver_.cuMemsetD8(pointer, 0, bytes), attempt);
  }

  /// An empty axis still gets a block, for what the kernel does outside it. One that is longer than a grid
  /// can be is covered by the kernel's own loop.
  [[nodiscard]] ReadyLaunch makeReady(const Launch& launch) const {
    ReadyLaunch ready{static_cast<unsigned>(std::clamp<int64_t>(launch.tasks, 1, card_.maxBlocks)),
                      static_cast<unsigned>(launch.blockThreads)};
    for (const uint32_t buffer : launch.buffers) ready.values.push_back(*buffers_[buffer].pointer);
    for (const int64_t size : launch.variables) ready.values.push_back(size);
    for (uint64_t& value : ready.values) ready.arguments.push_back(&value);
    return ready;
  }

  Result<> enqueue(size_t position) {
    ReadyLaunch& launch = launches_[position];
    return driver_.check(
        driver_.cuLaunchKernel(functions_[position], launch.blocks, 1, 1, launch.blockThreads, 1, 1, 0,
                               nullptr, launch.arguments.data(), nullptr),
        "launch on the GPU");
  }

  /// A kernel's own faults show only when the host waits for it.
  [[nodiscard]] Result<> checkFinished(Status status) const {
    if (status == kSuccess) return {};
    return fail(driver_.check(status, "finish on the GPU").error().message,
                "the device ptx-sim names the line of a bad access");
  }

  Result<> makeEvent(Owned<Event>& owner) const {
    Event event = nullptr;
    KS_TRY(driver_.check(driver_.cuEventCreate(&event, 0), "make an event on the GPU"));
    owner = {event, driver_.cuEventDestroy};
    return {};
  }

  Driver driver_;
  CardInfo card_;
  Owned<Card> context_;  ///< Before what lives in it, so that it is released last.
  Owned<Image> image_;
  std::vector<Function> functions_;
  std::vector<Buffer> buffers_;
  std::vector<ReadyLaunch> launches_;
};

}  // namespace

Result<std::unique_ptr<Backend>> openCuda(size_t number) {
  const Result<Driver> driver = loadDriver();
  KS_TRY(driver);
  const Result<CardInfo> card = findCard(*driver, number);
  KS_TRY(card);
  return std::make_unique<CudaBackend>(*driver, *card);
}

}  // namespace ks
