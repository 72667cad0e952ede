// Opening the devices that run SPIR-V, with spirv-val looking at all that they are given.
#pragma once

#include "tests/device/programs.h"
#include "tests/support/tools.h"

namespace ks::test {

/// Sets a variable for the workers that start in this scope.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

inline void checkValid(const Code& code, const Target& target) {
  // SPIR-V 1.1, which a size for subgroups needs, came to OpenCL with 2.2.
  const char* openCl = code.text.contains("SubgroupDispatch") ? "opencl2.2" : "opencl1.2";
  // The validator's OpenCL environments do not know the extensions for 64-bit atomics.
  if (code.text.contains("Int64Atomics")) openCl = "spv1.1";
  const std::string_view bytes(reinterpret_cast<const char*>(code.words.data()),
                               code.words.size() * sizeof(uint32_t));
  const Finished verdict = runCommand(
      {requireTool("spirv-val"), "--target-env", target.family == Family::Vulkan ? "vulkan1.1" : openCl, "-"},
      bytes);
  INFO(verdict.err);
  REQUIRE(verdict.status == 0);
}

/// A device that validates each module first. Without its driver the test ends, as in `skipWithout`.
class ValidatingDevice final : public Device {
 public:
  explicit ValidatingDevice(std::string_view name) {
    const DeviceInfo info = must(probeDevice(name));
    if (!info.available) skipWithout(info.name + ": " + info.reason);
    target_ = info.target.value();
    device_ = must(openDevice(name));
  }

  [[nodiscard]] const Target& target() const { return target_; }

  [[nodiscard]] std::string_view name() const override { return device_->name(); }
  [[nodiscard]] bool simulated() const override { return device_->simulated(); }
  [[nodiscard]] int threads() const override { return device_->threads(); }

  Result<double> compile(const Program& program, const Code& code, const std::stop_token& stop) override {
    checkValid(code, targetOf(program));
    return device_->compile(program, code, stop);
  }
  Result<> upload(const Arguments& arguments, const std::stop_token& stop) override {
    return device_->upload(arguments, stop);
  }
  void turnTo(size_t side) override { device_->turnTo(side); }
  Result<> share(BySide<const Arguments*> arguments, Inputs inputs, const std::stop_token& stop) override {
    return device_->share(arguments, inputs, stop);
  }
  Result<> run(const std::stop_token& stop) override { return device_->run(stop); }
  Result<double> time(int64_t repeats, const std::stop_token& stop) override {
    return device_->time(repeats, stop);
  }
  Result<std::vector<Array>> download(const std::stop_token& stop) override {
    return device_->download(stop);
  }

 private:
  Variable shim_{"LD_LIBRARY_PATH", LEVEL_ZERO_SHIM};
  Target target_;
  std::unique_ptr<Device> device_;
};

}  // namespace ks::test
