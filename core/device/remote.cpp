#include "device/remote.h"

#include <algorithm>

#include <fmt/format.h>

#include "device/connection.h"
#include "device/plan.h"
#include "eval/arguments.h"
#include "render/render.h"
#include "render/workgroup.h"

namespace ks {
namespace {

/// A kernel may have been lowered for another target than the device's own, and drivers do not check.
Result<> checkFits(const LinearKernel& kernel, const Target& limits, std::string_view device) {
  const auto refuse = [&](const std::string& needed, const std::string& offered) {
    return deviceFailure(fmt::format("kernel '{}' needs {}, but the device '{}' {}", kernel.kernel.name(),
                                     needed, device, offered),
                         "lower a kernel file without --target, so that the device's own limits apply");
  };
  if (kernel.blockThreads > limits.blockThreads) {
    return refuse(fmt::format("{} threads in a workgroup", kernel.blockThreads),
                  fmt::format("allows {}", limits.blockThreads));
  }
  if (sharedBytes(kernel) > limits.sharedBytes) {
    return refuse(fmt::format("{} bytes of shared memory", sharedBytes(kernel)),
                  fmt::format("allows {}", limits.sharedBytes));
  }
  if (kernel.warpThreads == 1 || kernel.warpThreads == limits.warpThreads) return {};
  return refuse(
      fmt::format("warps of {} threads", kernel.warpThreads),
      limits.warpThreads == 0 ? "promises none" : fmt::format("has warps of {}", limits.warpThreads));
}

/// Raw LLVM IR and PTX are first read by the device. A module with any that it refuses is taken to be bad
/// input.
void blameRawCode(const Program& program, Diagnostic& refusal) {
  for (const LinearKernel& kernel : program.kernels) {
    const auto isUnchecked = [](Node node) { return node.is(Op::Raw) && node.language() != Language::Spirv; };
    if (std::ranges::none_of(kernel.order, isUnchecked)) continue;
    refusal.cause = Diagnostic::Cause::Input;
    if (refusal.hint.empty()) refusal.hint = "check the graph's raw code; `emit` shows it in its place";
  }
}

class RemoteDevice final : public Device {
 public:
  RemoteDevice(DeviceKind kind, const DeviceOptions& options)
      : kind_(std::move(kind)), target_(findTarget(kind_.target).value()), options_(options) {}

  [[nodiscard]] std::string_view name() const override { return kind_.name; }
  [[nodiscard]] bool simulated() const override { return kind_.simulated; }
  [[nodiscard]] int threads() const override {
    if (target_.isGpu()) return 1;
    return options_.threads == 0 ? static_cast<int>(target_.cores) : options_.threads;
  }

  Result<> connect() {
    if (worker_ && worker_->alive()) return {};
    workerHasCode_ = false;
    return Connection::start(kind_.name, options_.timeout).transform([&](auto started) {
      worker_ = std::move(started);
    });
  }

  Result<double> compile(const Program& program, const Code& code, const std::stop_token& stop) override {
    program_.reset();
    plan_.reset();
    const Target target = targetOf(program);
    if (target.isGpu() ? target.family != target_.family : target_.isGpu()) {
      return fail(fmt::format("the device '{}' cannot run code for the target '{}'", name(), target.name),
                  fmt::format("use --target {}, or another device", target_.name));
    }
    ensure(code.entries.size() == program.kernels.size(), "the code is rendered from the program");
    module_ = moduleOf(code, target);
    KS_TRY(connect());
    KS_TRY(worker_->awaitWorker(stop));
    const std::optional<Target> own = worker_->greet(stop).value().target;
    target_ = own.value_or(target_);
    if (own && own->isGpu()) {
      for (const LinearKernel& kernel : program.kernels) KS_TRY(checkFits(kernel, *own, name()));
    }
    Result<double> milliseconds = sendCode(stop);
    if (milliseconds) program_ = program;
    if (!milliseconds && worker_->alive()) blameRawCode(program, milliseconds.error());
    return milliseconds;
  }

  Result<> upload(const Arguments& arguments, const std::stop_token& stop) override {
    plan_.reset();
    if (!program_) return deviceFailure("nothing has been compiled for the device");
    KS_TRY(checkArguments(*program_, arguments));
    Result<RunPlan> plan = planRun(*program_, arguments.sizes);
    if (!plan) return std::unexpected(std::move(plan).error());
    plan->launchPlan.threads = threads();
    KS_TRY(connect());
    if (!workerHasCode_) KS_TRY(sendCode(stop));
    KS_TRY(call({"preparing the launch", Message::of(Request::Prepare, plan->launchPlan)}, stop));
    for (const uint64_t buffer : plan->inputs) {
      const std::string& input = plan->launchPlan.buffers[buffer].name;
      KS_TRY(fill(buffer, input, arguments.inputs.at(input), stop));
    }
    for (const auto& [buffer, contents] : plan->tables) KS_TRY(fill(buffer, "table", contents, stop));
    plan_ = std::move(*plan);
    return {};
  }

  /// One request for each kernel, so that we know which one a dead worker was in.
  Result<> run(const std::stop_token& stop) override {
    if (!program_ || !plan_) return nothingUploaded();
    for (uint64_t position = 0; const LinearKernel& kernel : program_->kernels) {
      KS_TRY(
          call({fmt::format("kernel '{}'", kernel.kernel.name()), Message::of(Request::Launch, position++)},
               stop));
    }
    return {};
  }

  Result<double> time(int64_t repeats, const std::stop_token& stop) override {
    if (!program_ || !plan_) return nothingUploaded();
    return call<double>({fmt::format("timing '{}'", program_->name), Message::of(Request::Time, repeats)},
                        stop);
  }

  Result<std::vector<KernelCounts>> count(const std::stop_token& stop) override {
    if (!program_ || !plan_) return nothingUploaded();
    std::vector<KernelCounts> counts;
    if (!kind_.counts) return counts;
    for (const LinearKernel& kernel : program_->kernels) {
      Result<KernelCounts> counted =
          call<KernelCounts>({fmt::format("kernel '{}'", kernel.kernel.name()),
                              Message::of(Request::Count, uint64_t{counts.size()})},
                             stop);
      KS_TRY(counted);
      counts.push_back(std::move(*counted));
    }
    return counts;
  }

  Result<std::vector<Array>> download(const std::stop_token& stop) override {
    if (!plan_) return nothingUploaded();
    std::vector<Array> outputs;
    for (const RunPlan::Output& output : plan_->outputs) {
      KS_TRY(call({.activity = "downloading the outputs",
                   .request = Message::of(Request::Download, uint64_t{output.buffer}),
                   .download = outputs.emplace_back(output.dtype, output.shape).bytes},
                  stop));
    }
    return outputs;
  }

 private:
  static std::unexpected<Diagnostic> nothingUploaded() {
    return deviceFailure("no inputs have been uploaded to the device");
  }

  Result<> fill(uint64_t buffer, std::string_view name, const Array& contents, const std::stop_token& stop) {
    return call({.activity = fmt::format("uploading '{}'", name),
                 .request = Message::of(Request::Upload, buffer),
                 .upload = contents.bytes},
                stop);
  }

  Result<double> sendCode(const std::stop_token& stop) {
    Result<double> milliseconds =
        worker_->call<double>({"compiling", Message::of(Request::Compile, module_)}, stop);
    workerHasCode_ = milliseconds.has_value();
    if (workerHasCode_ && worker_->greet(stop).value().simulated != 0) kind_.simulated = true;
    return milliseconds;
  }

  /// After a failure nobody knows what state the device is in, so the worker goes.
  template <typename Answer = void>
  Result<Answer> call(const Connection::Call& call, const std::stop_token& stop) {
    Result<Answer> answer = worker_->call<Answer>(call, stop);
    if (!answer) {
      worker_.reset();
      plan_.reset();
    }
    return answer;
  }

  DeviceKind kind_;
  Target target_;
  DeviceOptions options_;
  std::unique_ptr<Connection> worker_;
  bool workerHasCode_ = false;
  Module module_;
  std::optional<Program> program_;  ///< Once it has compiled.
  std::optional<RunPlan> plan_;     ///< Once its inputs are in the worker.
};

}  // namespace

Result<std::unique_ptr<Device>> openRemote(const DeviceKind& kind, const DeviceOptions& options) {
  auto device = std::make_unique<RemoteDevice>(kind, options);
  KS_TRY(device->connect());
  return device;
}

Module moduleOf(const Code& code, const Target& target) {
  return {target.name, code.text, code.words, code.entries};
}

}  // namespace ks
