/// Runs many programs in several processes, so that a crash is one more finding.
#pragma once

#include <filesystem>

#include "tests/fuzz/programs/trials.h"

namespace ks::fuzz {

inline constexpr size_t kMostDevices = 16;

struct Campaign {
  uint64_t seed = 0;
  int64_t first = 0;
  int64_t count = 100'000;
  int64_t seconds = 0;  ///< No program starts after this long. 0 is no limit.
  int64_t jobs = 1;
  std::vector<DeviceShare> devices;
  std::filesystem::path out = "fuzz-findings";
  bool verbose = false;  ///< Prints refusals, slow programs and the rules that made no step.
};

/// Prints each finding and a summary, and returns how many programs had a finding.
int64_t runCampaign(const Campaign& campaign);

}  // namespace ks::fuzz
