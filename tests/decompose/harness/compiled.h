// Elementwise formulas, taken through every pass and compiled for a device.
#pragma once

#include <functional>
#include <stdexcept>

#include "device/device.h"

namespace ks::test {

template <typename T>
T orThrow(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().render());
  return std::move(result).value();
}

/// From a tensor for each input, the outputs.
using Formula = std::function<std::vector<Node>(Nodes)>;

/// The program as the front end would give it, with inputs shaped like these.
Program programOf(const std::vector<Array>& inputs, const Formula& formula);
Arguments argumentsOf(const std::vector<Array>& inputs);

/// A device, and what to lower for it.
class Machine {
 public:
  /// Without a target's name, it takes the device's own.
  explicit Machine(std::string_view device, std::string_view target = {}, bool fastMath = false);

  [[nodiscard]] const Target& target() const { return *settings_.target; }
  [[nodiscard]] Program lowered(Program program) const;
  /// Takes a lowered program.
  void compile(const Program& program);
  std::vector<Array> run(const std::vector<Array>& inputs);
  /// All three.
  std::vector<Array> compute(const std::vector<Array>& inputs, const Formula& formula);

 private:
  std::unique_ptr<Device> device_;
  Settings settings_;
};

}  // namespace ks::test
