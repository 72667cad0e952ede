/// What the fuzzer does with program N.
#pragma once

#include "tests/fuzz/programs/judge.h"

namespace ks::fuzz {

struct DeviceShare {
  std::string name;
  int64_t oneIn = 1;  ///< It runs the programs whose number is a multiple of this.
  Target target;
  bool hasOwnLimits = false;  ///< Without any, it runs code for every target of its family.
};

struct Trial {
  Sample sample;
  Scrutiny scrutiny;             ///< Without its device, which is not open yet.
  std::optional<size_t> device;  ///< A position among the shares.
};

/// The program, its inputs and its first trial's settings depend on the seed and the number alone. A device
/// that cannot run that trial's target gets a trial of its own.
std::vector<Trial> trialsOf(uint64_t seed, uint64_t number, std::span<const DeviceShare> devices = {});

}  // namespace ks::fuzz
