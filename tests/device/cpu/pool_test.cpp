// How a kernel's tasks come to a CPU's threads.

#include "device/cpu/pool.h"

#include <algorithm>
#include <atomic>

#include <catch2/generators/catch_generators.hpp>
#include <sched.h>

#include "device/grain.h"
#include "tests/device/programs.h"

using namespace ks;
using namespace ks::test;
using namespace std::chrono_literals;

namespace {

/// Copies `rows` tasks of `columns` elements each.
Program copyProgram(const std::function<Node(ProgramBuilder&)>& rowsOf, int64_t columns) {
  ProgramBuilder build;
  Graph& graph = build.graph();
  const Node rows = rowsOf(build);
  const Node x = build.input("x", kI32, rows * graph.index(columns));
  const Node y = build.buffer("y", kI32, rows * graph.index(columns));
  const Node i = graph.range("i", rows, AxisKind::Thread);
  const Node j = graph.range("j", graph.index(columns));
  const Node at = (i * graph.index(columns)) + j;
  build.output(y, "copy", build.end(build.end(build.store(y, at, build.load(x, at)), j), i));
  return build.finish();
}

/// Makes both threads of a pool run at once, and gives the cores that they were on.
std::array<int, 2> coresOf(ThreadPool& pool) {
  std::array cores{-1, -1};
  std::atomic<int> arrived;
  pool.run(2, [&](size_t thread, int64_t, int64_t) {
    cores.at(thread) = sched_getcpu();
    ++arrived;
    for (int tries = 0; tries < 10'000 && arrived < 2; ++tries) std::this_thread::sleep_for(1ms);
  });
  return cores;
}

}  // namespace

TEST_CASE("the thread pool runs each task once, whatever the grain") {
  ThreadPool pool(GENERATE(2, 5));
  for (const int64_t grain : {2, 7, 1000}) {
    for (const int64_t tasks : {1, 7, 8, 1001, 4099}) {
      std::vector<std::atomic<int>> runs(tasks);
      std::atomic<int64_t> calls;
      const auto job = [&](size_t, int64_t first, int64_t end) {
        ++calls;
        for (int64_t task = first; task < end; ++task) ++runs[task];
      };
      pool.run(tasks, job, grain);
      CHECK(std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 1; }));
      CHECK(calls <= (tasks <= grain ? 1 : (tasks / grain) + static_cast<int64_t>(pool.size())));
    }
  }
}

TEST_CASE("a helper makes way wherever its caller goes") {
  cpu_set_t usable;
  REQUIRE(sched_getaffinity(0, sizeof usable, &usable) == 0);
  if (CPU_COUNT(&usable) < 2) SKIP("one core");
  ThreadPool pool(2);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &usable)) continue;
    cpu_set_t only{};
    CPU_SET(core, &only);
    REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);
    const auto [caller, helper] = coresOf(pool);
    CHECK(caller == core);
    CHECK(helper != core);
    CHECK(helper >= 0);
  }
  sched_setaffinity(0, sizeof usable, &usable);
}

TEST_CASE("a kernel whose run-time size turns out tiny stays on one thread") {
  const Program program = copyProgram([](ProgramBuilder& build) { return build.size("n"); }, 100);
  const auto grainFor = [&](int64_t n) { return grainOf(program.kernels[0], {{"n", n}}, n); };
  CHECK(grainFor(10) == 10);
  CHECK(grainFor(100'000) > 1);
  CHECK(grainFor(100'000) < 1000);
}

TEST_CASE("a tiny kernel is shared if its schedule knew the sizes") {
  const Program program = copyProgram([](ProgramBuilder& build) { return build.graph().index(10); }, 100);
  CHECK(grainOf(program.kernels[0], {}, 10) == 5);
}
