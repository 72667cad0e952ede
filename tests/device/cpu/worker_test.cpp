// Whatever goes wrong in a worker, the client gets a message and can go on.

#include <algorithm>
#include <atomic>
#include <thread>

#include <catch2/generators/catch_generators.hpp>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/cpu/pool.h"
#include "device/plan.h"
#include "device/remote.h"
#include "device/worker/protocol.h"
#include "tests/device/programs.h"

using namespace ks;
using namespace ks::test;
using namespace std::chrono_literals;

namespace {

/// Stirs x[at] for `rounds` rounds in `scratch` elements of local memory. Each size can make it fail.
Program riskyProgram() {
  ProgramBuilder build;
  Graph& graph = build.graph();
  constexpr int64_t kHuge = int64_t{1} << 50;
  const Node x = build.input("x", kI32, 16);
  const Node y = build.buffer("y", kI32, 1);
  const Node zero = build.i32(0);
  const Node local = build.memory(Op::DefineLocal, "local", kI32, build.size("scratch", kHuge));
  const Node start = build.store(local, zero, build.load(x, build.size("at")));
  const Node round = graph.range("round", build.size("rounds", kHuge));
  const Node value = build.load(build.after(local, {start, round}), zero);
  const Node loop = build.end(build.store(local, zero, (value * value) + cast(round, Scalar::I32)), round);
  build.output(y, "risky", build.store(y, zero, build.load(build.after(local, {start, loop}), zero)));
  return build.finish();
}

Arguments argumentsWith(const Program& program, const std::string& size, int64_t value) {
  Arguments arguments = randomArguments(program, {{"at", 15}, {"rounds", 3}, {"scratch", 1}});
  arguments.sizes[size] = value;
  return arguments;
}

constexpr int64_t kForever = int64_t{1} << 50;

/// The failure's message. Afterwards the device must run the same code again, with no new compile.
std::string failAndRecover(Device& device, const std::string& size, int64_t value,
                           const std::stop_token& stop = {}) {
  const Program program = riskyProgram();
  const Diagnostic error =
      failure(device.execute(program, must(render(program)), argumentsWith(program, size, value), stop));
  CHECK(error.cause == Diagnostic::Cause::Device);
  CHECK(!device.download({}));
  const Arguments good = argumentsWith(program, "at", 15);
  must(device.upload(good, {}));
  must(device.run({}));
  checkSameAsInterpreter(must(device.download({})), program, good);
  return error.message;
}

}  // namespace

TEST_CASE("a crash names the kernel and the signal") {
  constexpr int64_t kBeyondMargin = 16 + 64;  // The widest vector still fits behind a memory.
  CHECK(failAndRecover(*must(openDevice("cpu")), "at", kBeyondMargin)
            .starts_with("kernel 'risky' crashed with SIGSEGV"));
}

TEST_CASE("a kernel that hangs is stopped") {
  CHECK(failAndRecover(*must(openDevice("cpu", {.timeout = 2s})), "rounds", kForever) ==
        "kernel 'risky' did not finish within 2 s, and was stopped");
}

TEST_CASE("a run can be cancelled") {
  const auto device = must(openDevice("cpu"));
  const Program program = riskyProgram();
  checkRuns(*device, program,
            argumentsWith(program, "at", 0));  // So that the cancel finds a worker that is ready.
  std::stop_source stop;
  const std::jthread user([&] {
    std::this_thread::sleep_for(300ms);
    stop.request_stop();
  });
  CHECK(failAndRecover(*device, "rounds", kForever, stop.get_token()).ends_with("was cancelled"));
}

TEST_CASE("memory that cannot be had is a message") {
  CHECK(failAndRecover(*must(openDevice("cpu")), "scratch", int64_t{1} << 50).contains("cannot allocate"));
}

TEST_CASE("code that LLVM cannot take is a message") {
  const auto [good, bad, message] = GENERATE(table<std::string, std::string, std::string>({
      {"ret void", "ret nothing", "LLVM cannot read the code"},
      {"ret void", "%loop = add i32 %loop, 1\n ret void", "LLVM's verifier rejects the code"},
      {"@ks_risky", "@other", "the code has no function @ks_risky"},
      {"@ks_risky(", "@ks_risky(i64 %extra,", "parameters before its tasks"},
      {"ret void\n}", "call void @abort()\n ret void\n}\ndeclare void @abort()", "abort"},
  }));
  const Program program = riskyProgram();
  const Arguments arguments = argumentsWith(program, "at", 0);
  Code code = must(render(program));
  code.text.replace(code.text.find(good), good.size(), bad);
  const auto device = must(openDevice("cpu"));
  const std::string found = failure(device->execute(program, code, arguments)).message;
  INFO(found);
  CHECK(found.contains(message));
  checkRuns(*device, program, arguments);
}

TEST_CASE("a worker ends with its client, also in the middle of a kernel") {
  const Program program = riskyProgram();
  const RunPlan plan = must(planRun(program, argumentsWith(program, "rounds", kForever).sizes));
  std::array<int, 2> sockets{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0);
  const pid_t worker = fork();
  REQUIRE(worker >= 0);
  if (worker == 0) {
    dup2(sockets[1], STDIN_FILENO);
    dup2(sockets[1], STDOUT_FILENO);
    alarm(20);  // Ends a worker that fails this test.
    becomeWorker("cpu");
    _exit(127);
  }
  close(sockets[1]);
  Channel channel(sockets[0], sockets[0]);
  channel.send(Message::of(Request::Compile, moduleOf(must(render(program)), hostTarget())));
  channel.send(Message::of(Request::Prepare, plan.launchPlan));
  channel.send(Message::of(Request::Launch, uint64_t{0}));
  CHECK(channel.receive().take<uint32_t>() == kProtocolVersion);
  for (int reply = 0; reply < 3; ++reply) CHECK(channel.receive().take<uint8_t>() == 1);
  close(sockets[0]);  // All that happens when a client is killed.
  int status = -1;
  waitpid(worker, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("the thread pool runs each task once") {
  ThreadPool pool(GENERATE(1, 2, 7));
  for (const int64_t tasks : {0, 1, 2, 3, 100, 4099}) {
    std::vector<std::atomic<int>> runs(tasks);
    for (int launch = 0; launch < 50; ++launch) {
      pool.run(tasks, [&](size_t, int64_t first, int64_t end) {
        for (int64_t task = first; task < end; ++task) ++runs[task];
      });
    }
    CHECK(std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 50; }));
  }
}

TEST_CASE("threads that have gone to sleep wake for the next launch") {
  ThreadPool pool(2);
  std::this_thread::sleep_for(20ms);
  std::atomic<int> arrived;
  std::atomic<int> met;
  pool.run(2, [&](size_t, int64_t, int64_t) {
    ++arrived;
    for (int tries = 0; tries < 10'000 && arrived < 2; ++tries) std::this_thread::sleep_for(1ms);
    if (arrived == 2) ++met;
  });
  CHECK(met == 2);
}
