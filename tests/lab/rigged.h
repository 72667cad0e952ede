// Kernels from text, and a device whose clock or code a test can tamper with.
#pragma once

#include <functional>

#include <catch2/generators/catch_generators.hpp>

#include "eval/arguments.h"
#include "frontend/kernel.h"
#include "lab/duel.h"
#include "passes/pipeline.h"
#include "render/render.h"
#include "tests/support/must.h"

namespace ks::test {

inline Program kernelFrom(std::string source, std::optional<std::string> schedule = {},
                          Target target = hostTarget()) {
  Program program = must(readKernel({"test.py", std::move(source)}, {}));
  program.settings.target = std::move(target);
  if (schedule) program.settings.schedule = ScheduleText{*schedule};
  return program;
}

inline ContenderPtr contenderFrom(const Program& start) {
  const Program program = must(lower(start)).program;
  return std::make_shared<Contender>(program, must(render(program)),
                                     std::make_shared<Arguments>(must(makeArguments(start))));
}

/// Runs everything on a real device, but reports the times that `msPerRun` makes up.
class RiggedDevice final : public Device {
 public:
  explicit RiggedDevice(std::string_view name) : device_(must(openDevice(name))) {}

  std::function<double(const Code& code, size_t side)> msPerRun;
  std::function<void(Code& code)> tamper = [](Code&) {};

  [[nodiscard]] std::string_view name() const override { return device_->name(); }
  [[nodiscard]] bool simulated() const override { return true; }
  [[nodiscard]] int threads() const override { return device_->threads(); }

  Result<double> compile(const Program& program, const Code& code, const std::stop_token& stop) override {
    tamper(codes_[side_] = code);
    return device_->compile(program, codes_[side_], stop);
  }
  Result<> upload(const Arguments& arguments, const std::stop_token& stop) override {
    return device_->upload(arguments, stop);
  }
  void turnTo(size_t side) override { device_->turnTo(side_ = side); }
  Result<> share(BySide<const Arguments*> arguments, Inputs inputs, const std::stop_token& stop) override {
    return device_->share(arguments, inputs, stop);
  }
  Result<> run(const std::stop_token& stop) override { return device_->run(stop); }
  Result<double> time(int64_t repeats, const std::stop_token& stop) override {
    return run(stop).transform([&] { return msPerRun(codes_[side_], side_) * static_cast<double>(repeats); });
  }
  Result<std::vector<Array>> download(const std::stop_token& stop) override {
    return device_->download(stop);
  }

 private:
  std::unique_ptr<Device> device_;
  BySide<Code> codes_;
  size_t side_ = 0;
};

}  // namespace ks::test
