#include "device/interp.h"

#include <condition_variable>
#include <thread>

#include <fmt/format.h>

#include "device/connection.h"
#include "eval/arguments.h"
#include "eval/interpreter.h"

namespace ks {
namespace {

/// Requests a stop when the time is up, unless it is destroyed first.
std::jthread stopAfter(std::chrono::milliseconds timeout, std::stop_source& source) {
  return std::jthread([timeout, &source](const std::stop_token& finished) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, finished, timeout, [] { return false; });
    if (!finished.stop_requested()) source.request_stop();
  });
}

class InterpreterDevice final : public Device {
 public:
  explicit InterpreterDevice(std::chrono::milliseconds timeout) : timeout_(timeout) {}

  [[nodiscard]] std::string_view name() const override { return "interp"; }
  [[nodiscard]] bool simulated() const override { return true; }
  [[nodiscard]] int threads() const override { return 1; }

  Result<double> compile(const Program& program, const Code& /*code*/,
                         const std::stop_token& /*stop*/) override {
    program_ = program;
    arguments_.reset();
    outputs_.reset();
    return 0.0;
  }

  Result<> upload(const Arguments& arguments, const std::stop_token& /*stop*/) override {
    arguments_.reset();
    outputs_.reset();
    if (!program_) return deviceFailure("nothing has been compiled for the device");
    KS_TRY(checkArguments(*program_, arguments));
    arguments_ = arguments;
    return {};
  }

  Result<> run(const std::stop_token& stop) override {
    if (!program_ || !arguments_) return deviceFailure("no inputs have been uploaded to the device");
    std::stop_source either;
    const std::stop_callback cancel(stop, [&] { either.request_stop(); });
    const std::jthread timer = stopAfter(timeout_, either);
    Result<std::vector<Array>> outputs = interpret(*program_, *arguments_, {.stop = either.get_token()});
    if (!outputs && either.stop_requested() && !stop.stop_requested()) {
      return timedOut(fmt::format("interpreting '{}'", program_->name), timeout_);
    }
    KS_TRY(outputs);
    outputs_ = std::move(*outputs);
    return {};
  }

  Result<double> time(int64_t repeats, const std::stop_token& stop) override {
    const auto start = std::chrono::steady_clock::now();
    for (int64_t repeat = 0; repeat < repeats; ++repeat) KS_TRY(run(stop));
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  Result<std::vector<Array>> download(const std::stop_token& /*stop*/) override {
    if (!outputs_) return deviceFailure("nothing has run on the device");
    return *outputs_;
  }

 private:
  std::chrono::milliseconds timeout_;
  std::optional<Program> program_;
  std::optional<Arguments> arguments_;
  std::optional<std::vector<Array>> outputs_;
};

}  // namespace

std::unique_ptr<Device> openInterpreter(std::chrono::milliseconds timeout) {
  return std::make_unique<InterpreterDevice>(timeout);
}

}  // namespace ks
