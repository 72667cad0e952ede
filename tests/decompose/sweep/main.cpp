// Measures the worst error of each transcendental function in compiled code. docs/accuracy.md has the
// results.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "ir/build.h"
#include "tests/decompose/harness/compiled.h"
#include "tests/decompose/harness/references.h"
#include "tests/decompose/harness/samples.h"

namespace ks::test {
namespace {

constexpr double kPromisedUlps = 4;
constexpr int64_t kBatch = 1 << 18;  ///< Inputs in one launch.
constexpr int64_t kRun = 1 << 11;    ///< Neighbouring inputs that are judged together.
constexpr uint32_t kSign = 1U << 31;
constexpr uint32_t kInfinityBits = 0x7f800000;

using References = std::array<double, kRun>;

double inputOf(uint32_t bits) { return std::bit_cast<float>(bits); }

/// The function of the floats from `first` on. A monotonic one that is equal at both ends is constant
/// between.
void fillReferences(const Function& function, uint32_t first, References& exact) {
  const double start = function.inDouble(inputOf(first));
  const double end = function.inDouble(inputOf(first + kRun - 1));
  if (function.isMonotonic && (start == end || (std::isnan(start) && std::isnan(end)))) {
    exact.fill(start);
    return;
  }
  for (uint32_t i = 0; i < kRun; ++i) exact[i] = function.inDouble(inputOf(first + i));
}

/// A quick test that is only true where `ulps` would be at most the limit, or half an ULP.
bool isWithin(float got, double exact, double limit) {
  constexpr uint64_t kExponentMask = uint64_t{0x7ff} << 52;
  const double power =
      std::max(std::bit_cast<double>(std::bit_cast<uint64_t>(exact) & kExponentMask), 0x1p-126);
  if (std::abs(got - exact) <= limit * 0x1p-23 * power && got * exact > 0 && power < 0x1p127) return true;
  return std::bit_cast<uint32_t>(got) == std::bit_cast<uint32_t>(static_cast<float>(exact));
}

using Results = std::array<float, kRun>;

/// True of most runs, and written without a branch so that it becomes vector code.
bool isCorrectlyRounded(const Results& got, const References& exact, float factor) {
  uint32_t differences = 0;
  for (int64_t i = 0; i < kRun; ++i) {
    const auto expected = std::bit_cast<uint32_t>(factor * static_cast<float>(exact[i]));
    const auto bits = std::bit_cast<uint32_t>(got[i]);
    const auto isNumber = [](uint32_t pattern) {
      return static_cast<uint32_t>((pattern & ~kSign) <= kInfinityBits);
    };
    differences |= (bits ^ expected) & -(isNumber(bits) | isNumber(expected));
  }
  return differences == 0;
}

void judge(const std::byte* results, const References& exact, float factor, uint32_t first, Worst& worst) {
  Results got;
  std::memcpy(got.data(), results, sizeof got);
  if (isCorrectlyRounded(got, exact, factor)) return;
  for (uint32_t i = 0; i < kRun; ++i) {
    if (isWithin(got[i], factor * exact[i], worst.ulps)) continue;
    worst = std::max(worst, {ulps(kF32, got[i], factor * exact[i]), inputOf(first + i)});
  }
}

/// All 2^32 inputs, which the kernel counts through itself: each magnitude with both signs.
Worst overAllInputs(Machine& machine, const Function& function) {
  std::vector<Array> first{Array(kU32, {1})};
  machine.compile(machine.lowered(programOf(first, [&](Nodes inputs) -> std::vector<Node> {
    Graph& graph = inputs[0].graph();
    const Node shape = graph.indexTuple(std::array{kBatch});
    const Node steps = cast(graph.make(Op::Arange, kIndex, {shape}), Scalar::U32);
    const Node bits = graph.make(Op::Expand, kU32, {inputs[0], shape}) + steps;
    const auto of = [&](Node pattern) { return apply(function.op, {bitcast(pattern, Scalar::F32)}); };
    return {of(bits), of(bits + graph.integer(kU32, kSign))};
  })));
  Worst worst;
  References exact;
  for (uint32_t batch = 0; batch < kSign; batch += kBatch) {
    first[0].setInteger(0, batch);
    const std::vector<Array> results = machine.run(first);
    for (uint32_t run = 0; run < kBatch; run += kRun) {
      const uint32_t bits = batch + run;
      fillReferences(function, bits, exact);
      judge(&results[0].bytes[run * sizeof(float)], exact, 1, bits, worst);
      if (function.symmetry == Symmetry::None) fillReferences(function, bits | kSign, exact);
      judge(&results[1].bytes[run * sizeof(float)], exact, function.symmetry == Symmetry::Odd ? -1 : 1,
            bits | kSign, worst);
    }
  }
  return worst;
}

Worst overSamples(Machine& machine, const Function& function, DType dtype, int64_t count) {
  Worst worst;
  for (int64_t done = 0; done < count; done += kBatch) {
    const std::vector<Array> inputs = samplesFor(function.op, dtype, std::min(count, kBatch), done);
    const auto formula = [&](Nodes x) { return std::vector{apply(function.op, x)}; };
    const std::vector<Array> results = done == 0 ? machine.compute(inputs, formula) : machine.run(inputs);
    worst = std::max(worst, worstOf(function, inputs, results[0]));
  }
  return worst;
}

std::string describe(const Function& function, const Worst& worst) {
  const std::string second = function.inDouble == nullptr ? fmt::format(", {:a}", worst.b) : "";
  return fmt::format("{:.2f} at {:a}{}", std::ceil(worst.ulps * 100) / 100, worst.a, second);
}

struct Options {
  std::vector<std::string> functions;
  std::string device = "cpu";
  std::string target;
  int64_t samples = 1 << 20;
  bool isQuick = false;
};

/// Whether every error is within the promise.
bool sweep(const Options& options) {
  Machine machine(options.device, options.target);
  bool isKept = true;
  for (const Function& function : transcendentals()) {
    const std::string_view name = info(function.op).name;
    if (!options.functions.empty() && !std::ranges::contains(options.functions, name)) continue;
    const bool takesAll = function.inDouble != nullptr && !options.isQuick;
    const Worst ofSingle =
        takesAll ? overAllInputs(machine, function) : overSamples(machine, function, kF32, options.samples);
    const Worst ofDouble = overSamples(machine, function, kF64, options.samples);
    fmt::println("{:10} f32, {}: {:28} f64, sampled: {}", name, takesAll ? "all inputs" : "sampled",
                 describe(function, ofSingle), describe(function, ofDouble));
    std::fflush(stdout);
    isKept = isKept && std::max(ofSingle.ulps, ofDouble.ulps) <= kPromisedUlps;
  }
  return isKept;
}

std::optional<Options> parse(std::span<char*> words) {
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const bool hasValue = i + 1 < words.size();
    if (word == "--quick") {
      options.isQuick = true;
    } else if (word == "--device" && hasValue) {
      options.device = words[++i];
    } else if (word == "--target" && hasValue) {
      options.target = words[++i];
    } else if (word == "--samples" && hasValue) {
      options.samples = std::strtoll(words[++i], nullptr, 10);
    } else if (std::ranges::contains(transcendentals(), parseOp(word), &Function::op)) {
      options.functions.emplace_back(word);
    } else {
      return std::nullopt;
    }
  }
  return options.samples > 0 ? std::optional(options) : std::nullopt;
}

}  // namespace
}  // namespace ks::test

int main(int count, char** words) {
  const auto options = ks::test::parse(std::span(words, count).subspan(1));
  if (!options) {
    fmt::println(stderr, "usage: sweep [--quick] [--samples N] [--device D] [--target T] [FUNCTION...]");
    return 2;
  }
#ifdef __GLIBC__
  // Or half of the time goes into fresh pages for each launch's results.
  mallopt(M_MMAP_THRESHOLD, 1 << 24);
  mallopt(M_TRIM_THRESHOLD, 1 << 28);
#endif
  try {
    return ks::test::sweep(*options) ? 0 : 1;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{}", error.what());
    return 3;
  }
}
