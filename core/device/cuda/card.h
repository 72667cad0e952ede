/// What the driver says about one GPU, and the target that follows from it.
#pragma once

#include "device/cuda/driver.h"
#include "ir/target.h"

namespace ks::cuda {

struct CardInfo {
  Card card = 0;
  std::string description;
  Target target;
  int64_t maxBlocks = 0;
};

CardInfo findCard(const Driver& driver, size_t number);

}  // namespace ks::cuda
