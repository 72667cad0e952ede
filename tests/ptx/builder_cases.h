// The builder's instructions as small kernels, each with an answer that is worked out on the host.
#pragma once

#include <cstring>
#include <functional>

#include "render/ptx/builder/builder.h"

namespace ks::test {

inline constexpr int kCaseThreads = 256;

/// A value of up to 8 bytes for each thread.
using Column = std::vector<uint64_t>;
using Columns = std::array<Column, 3>;

template <typename T>
T fromBits(uint64_t bits) {
  T value{};
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <typename T>
uint64_t toBits(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

struct Operands {
  ptx::Value a;
  ptx::Value b;
  ptx::Value c;
  ptx::Value thread;
  ptx::Address scratch;  ///< 16 bytes of global memory for each thread, which start as zeros.
};

/// How far a float may be from the answer: `absolute + relative * |answer|`, for inputs within `domain`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  double domain = 0;  ///< 0 for all.
};

/// Each thread loads its own operands, and stores what `build` makes of them.
struct BuilderCase {
  std::string name;
  ptx::Type type;  ///< Of all three operands.
  std::function<ptx::Value(ptx::Builder&, const Operands&)> build;
  std::function<uint64_t(const Columns&, int thread)> answer;
  std::string_view lowest = "sm_75";
  Tolerance tolerance;
};

std::vector<BuilderCase> builderCases();

}  // namespace ks::test
