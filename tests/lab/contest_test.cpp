// Comparing two programs. Every time in here is made up.
#include "lab/contest.h"

#include <cmath>

#include "tests/lab/rigged.h"

namespace ks::test {
namespace {

/// A few per cent of jitter, and one run in ten is interrupted for up to three times its length.
double noise(std::mt19937& random) {
  const double jitter = std::exp(std::normal_distribution(0.0, 0.04)(random));
  return random() % 10 == 0 ? jitter * std::uniform_real_distribution(1.0, 4.0)(random) : jitter;
}

}  // namespace

TEST_CASE("a ratio's interval is Student's when there are too few samples to trim") {
  // The logarithms 1, 2 and 3 have the standard error 1 / sqrt(3), and t is 4.303.
  const Ratio ratio = estimateRatio(std::array{std::exp(1.0), std::exp(3.0), std::exp(2.0)});
  CHECK(std::abs(std::log(ratio.value) - 2) < 1e-12);
  CHECK(std::abs(std::log(ratio.high) - 4.484) < 1e-3);
  CHECK(std::abs(std::log(ratio.low) + 0.484) < 1e-3);
  CHECK(ratio.verdict() == Standing::Same);
  CHECK(estimateRatio(std::array{0.01}).verdict() == Standing::Same);
  CHECK(estimateRatio(std::array{0.5, 0.51, 0.49, 0.5, 90.0}).verdict() == Standing::Faster);
  CHECK(quantile(std::array{4.0, 1.0, 3.0, 2.0}, 0.25) == 1.75);
}

TEST_CASE("the interval holds the true ratio 95 times in 100, whatever the number of samples") {
  std::mt19937 random;
  for (const size_t count : {3, 6, 12, 40}) {
    int held = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> ratios(count);
      for (double& ratio : ratios) ratio = 1.1 * noise(random) / noise(random);
      const Ratio ratio = estimateRatio(ratios);
      held += ratio.low <= 1.1 && 1.1 <= ratio.high ? 1 : 0;
    }
    CAPTURE(count);
    CHECK(held >= 1860);
    CHECK(held <= 1980);
  }
}

TEST_CASE("a contest sees through drift and noise, and finds a tenth") {
  const ContenderPtr a = contenderFrom(kernelFrom("def a(x: f32[2]):\n    return x + x\n"));
  const ContenderPtr b = contenderFrom(kernelFrom("def b(x: f32[2]):\n    return x * x\n"));
  const auto [truth, verdict] = GENERATE(std::pair(1.0, Standing::Same), std::pair(1.1, Standing::Slower),
                                         std::pair(0.9, Standing::Faster));
  std::mt19937 random;
  double calls = 0;
  RiggedDevice device("interp");
  device.msPerRun = [&](const Code& code, size_t /*side*/) {
    const double drift = 3 + std::sin(++calls / 50);
    return drift * noise(random) * (code.text == b->code.text ? truth : 1);
  };
  Duel duel(device);
  const Contest contest = must(holdContest(duel, {a, b}, {.budget = Seconds(20)}, {}));
  CHECK(contest.ratio.verdict() == verdict);
  CHECK(contest.ratio.low < truth);
  CHECK(contest.ratio.high > truth);
}

TEST_CASE("a side that is luckier than the other does not decide a contest") {
  const ContenderPtr program = contenderFrom(kernelFrom("def f(x: f32[2]):\n    return x + x\n"));
  RiggedDevice device("interp");
  device.msPerRun = [](const Code& /*code*/, size_t side) { return side == 0 ? 2.0 : 2.5; };
  Duel duel(device);
  CHECK(must(holdContest(duel, {program, program}, {.budget = Seconds(1)}, {})).ratio.verdict() ==
        Standing::Same);
}

TEST_CASE("each side of a duel has its own code and inputs, and none of the other's outputs") {
  const Target target = must(deviceTarget("ptx-sim"));
  const auto from = [&](const char* source) { return contenderFrom(kernelFrom(source, {}, target)); };
  const auto device = must(openDevice("ptx-sim"));
  Duel duel(*device);
  const auto result = [&](size_t side) { return must(duel.execute(side, {})).outputs[0].integer(1); };
  duel.place(0, from("def f(x: i32[2] = 3, y: i32[2] = 3):\n    return x * y\n"));
  duel.place(1, from("def g(x: i32[2] = 4, y: i32[2] = 3):\n    return x - y\n"));
  CHECK(std::array{result(0), result(1), result(0)} == std::array<int64_t, 3>{9, 1, 9});

  Contender idle = *from("def h(x: i32[2] = 3, y: i32[2] = 3):\n    return x * y\n");
  idle.code.text.insert(idle.code.text.find("ld.param"), "ret;\n");
  duel.place(1, std::make_shared<Contender>(idle));
  CHECK(std::array{result(0), result(1), result(0)} == std::array<int64_t, 3>{9, 0, 9});
}

}  // namespace ks::test
