#include "lab/measure.h"

#include <functional>

#include "tests/device/programs.h"

using namespace ks;
using namespace ks::test;
using namespace std::chrono_literals;

namespace {

/// Takes no time, and reports what the test tells it to.
class ScriptedDevice final : public Device {
 public:
  explicit ScriptedDevice(std::function<Result<double>(int call)> msPerRun)
      : msPerRun_(std::move(msPerRun)) {}

  std::string_view name() const override { return "scripted"; }
  bool simulated() const override { return true; }
  int threads() const override { return 1; }
  Result<double> compile(const Program&, const Code&, const std::stop_token&) override { return 0; }
  Result<> upload(const Arguments&, const std::stop_token&) override { return {}; }
  void turnTo(size_t) override {}
  Result<> share(BySide<const Arguments*>, Inputs, const std::stop_token&) override { return {}; }
  Result<> run(const std::stop_token&) override { return {}; }
  Result<std::vector<Array>> download(const std::stop_token&) override { return {}; }
  Result<double> time(int64_t repeats, const std::stop_token&) override {
    return msPerRun_(calls_++).transform([&](double ms) { return ms * static_cast<double>(repeats); });
  }
  Result<double> timeCold(const std::stop_token& stop) override {
    return coldMs ? *coldMs : Device::timeCold(stop);
  }

  std::optional<double> coldMs;

 private:
  std::function<Result<double>(int)> msPerRun_;
  int calls_ = 0;
};

}  // namespace

TEST_CASE("tiny kernels are batched, and outliers do not move the median") {
  ScriptedDevice device([](int call) { return call > 30 && call % 10 == 0 ? 0.5 : 0.01; });
  const Timing timing = must(measure(device));
  CHECK(timing.batch == 128);
  CHECK(timing.samples == 20);
  CHECK(timing.minMs == 0.01);
  CHECK(timing.medianMs == 0.01);
  CHECK(timing.spread == 0);
}

TEST_CASE("noise takes more samples, and the budget ends them") {
  ScriptedDevice device([](int call) { return 9.0 + (call % 3); });
  const Timing timing = must(measure(device, {.budget = 2s, .noise = 0.02}));
  CHECK(timing.samples > 20);
  CHECK(timing.minMs == 9);
  CHECK(timing.medianMs == 10);
  CHECK(must(measure(device, {.budget = 0ms})).samples == 1);
}

TEST_CASE("cold timing takes single runs, and only where the device has it") {
  ScriptedDevice device([](int) { return 0.01; });
  CHECK(failure(measure(device, {.budget = 20ms, .cold = true})).message.contains("cannot empty its caches"));
  device.coldMs = 0.5;
  const Timing timing = must(measure(device, {.budget = 20ms, .cold = true}));
  CHECK(timing.batch == 1);
  CHECK(timing.medianMs == 0.5);
}

TEST_CASE("a device's failure ends the measuring") {
  ScriptedDevice device([](int call) { return call < 3 ? Result<double>(2) : fail("gone"); });
  CHECK(failure(measure(device)).message == "gone");
}

TEST_CASE("work is counted from the tensor graph") {
  Program program{.graph = std::make_shared<Graph>()};
  Graph& graph = *program.graph;
  const Node n = graph.make(Op::DefineVar, kIndex, {graph.index(0), graph.index(100)}, {.name = "n"});
  const Node x = graph.make(Op::Param, kF32, {graph.tuple(std::array{n, graph.index(8)})}, {.name = "x"});
  const Node sums =
      graph.make(Op::ReduceAxis, kF32, {x * x, graph.indexTuple(std::array<int64_t, 1>{1})}, argOf(Op::Add));
  const Node counts = cast(sums, Scalar::I64);
  program.root = graph.make(Op::Sink, kVoid, {counts + counts});
  const Work work = countWork(program, {{"n", 5}});
  CHECK(work.flops == 2 * 5 * 8);
  CHECK(work.bytes == (5 * 8 * 4) + (5 * 8));
  CHECK(work.gflopsPerSecond(1e-6) == 80);
}

TEST_CASE("work is counted from loops and lanes") {
  ProgramBuilder build;
  const Node x = build.input("x", kF32, 64);
  const Node y = build.buffer("y", kF32, 64);
  const Node i = build.graph().range("i", build.i32(16));
  const Node at = i * build.i32(4);
  const Node value = build.load(x, at, 4);
  build.output(y, "fused", build.end(build.store(y, at, apply(Op::MulAcc, {value, value, value})), i));
  const Work work = countWork(build.finish(), {});
  CHECK(work.flops == 2 * 64);
  CHECK(work.bytes == 2 * 64 * 4);
}

TEST_CASE("a branch counts as taken, an atomic add as one operation, and moving a sign as none") {
  ProgramBuilder build;
  Graph& graph = build.graph();
  const Node y = build.buffer("y", kF32, 1);
  const Node i = graph.range("i", build.i32(10));
  const Node x = build.load(build.input("x", kF32, 10), i);
  const Node isEarly = apply(Op::Lt, {i, build.i32(3)});
  const Node root = branch("early", isEarly, x, [](Node inside) { return apply(Op::Rsqrt, {inside}); }, x);
  const Node term = apply(Op::CopySign, {root, x});
  const Node added = graph.make(Op::Atomic, kF32, {y, build.i32(0), term}, argOf(Update::Add, "sum"));
  build.output(y, "total", build.end(added, i));
  CHECK(countWork(build.finishBefore("simplify"), {}).flops == 10 * (2 + 1));
}
