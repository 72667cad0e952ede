#include "device/interp.h"

#include "device/connection.h"
#include "eval/arguments.h"
#include "eval/interpreter.h"

namespace ks {
namespace {

class InterpreterDevice final : public Device {
 public:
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
    return interpret(*program_, *arguments_, {.stop = stop}).transform([&](std::vector<Array> outputs) {
      outputs_ = std::move(outputs);
    });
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
  std::optional<Program> program_;
  std::optional<Arguments> arguments_;
  std::optional<std::vector<Array>> outputs_;
};

}  // namespace

std::unique_ptr<Device> openInterpreter() { return std::make_unique<InterpreterDevice>(); }

}  // namespace ks
