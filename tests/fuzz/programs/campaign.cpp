#include "tests/fuzz/programs/campaign.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <ctime>
#include <map>

#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "passes/pipeline.h"
#include "render/render.h"
#include "syntax/file.h"

namespace ks::fuzz {
namespace {

using Clock = std::chrono::steady_clock;
using Counter = std::atomic<int64_t>;

constexpr int64_t kProgramsPerReport = 10'000;
constexpr int64_t kShrunkOfAKind = 3;
constexpr double kShrinkingSeconds = 20;
/// Of the processor's time, which a busy machine does not use up.
constexpr int kHangSeconds = 120;

/// What the jobs count together.
struct Tally {
  struct Row {
    Counter ran;
    Counter refused;
  };
  Counter started;
  Counter findings;
  Row passes;
  std::array<Row, kMostDevices> devices;
  Counter firm, bounded, open;
  std::array<Counter, 1021> alike;  ///< Findings, by a hash of their kind.
};

/// Zeroed objects that stay shared with the processes that are forked from this one.
template <typename T>
class Shared {
 public:
  explicit Shared(size_t count) : bytes_(count * sizeof(T)) {
    memory_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { munmap(memory_, bytes_); }

  T& operator[](size_t position) const { return static_cast<T*>(memory_)[position]; }

 private:
  size_t bytes_;
  void* memory_;
};

/// Ends this process with SIGPROF once it has computed for so much longer.
void limitTime(int seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

/// An exception that escapes `work` ends the child with a signal, like any crash.
pid_t spawn(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a job");
  if (child > 0) return child;
  [&]() noexcept { work(); }();
  _exit(0);
}

bool survives(const std::function<void()>& work) {
  int status = 0;
  waitpid(spawn(work), &status, 0);
  return status == 0;
}

void say(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

/// The first pass that does not survive a sample, else what comes after the passes.
std::string placeOfCrash(const Sample& sample) {
  for (const Pass& pass : pipeline()) {
    const auto lowerThrough = [&] {
      limitTime(kHangSeconds);
      std::ignore = lower(sample.program, {.untilPass = std::string(pass.name)});
    };
    if (!survives(lowerThrough)) return std::string(pass.name);
  }
  return "the interpreter or the renderer";
}

class Runner {
 public:
  explicit Runner(const Campaign& campaign)
      : campaign_(campaign), tally_(shared_[0]), current_(campaign.jobs) {}

  int64_t run() {
    std::map<pid_t, int64_t> jobs;
    const auto start = [&](int64_t job) { jobs[spawn([&] { work(job); })] = job; };
    for (int64_t job = 0; job < campaign_.jobs; ++job) start(job);
    while (!jobs.empty()) {
      int status = 0;
      const auto ended = jobs.extract(wait(&status));
      if (ended.empty() || status == 0) continue;
      reportCrash(current_[ended.mapped()], WTERMSIG(status));
      start(ended.mapped());
    }
    summarize();
    summarizeRules();
    return tally_.findings;
  }

 private:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  void work(int64_t job) {
    std::vector<std::unique_ptr<Device>> devices(campaign_.devices.size());
    while (campaign_.seconds == 0 || seconds() < static_cast<double>(campaign_.seconds)) {
      const int64_t started = tally_.started++;
      if (started >= campaign_.count) return;
      if (started > 0 && started % kProgramsPerReport == 0)
        fmt::print(stderr, "{} programs in {:.0f} s\n", started, seconds());
      const int64_t number = campaign_.first + started;
      current_[job] = number;
      limitTime(kHangSeconds);
      const std::clock_t before = std::clock();
      for (Trial& trial : trialsOf(campaign_.seed, number, campaign_.devices)) {
        if (trial.device) trial.scrutiny.device = opened(devices[*trial.device], *trial.device);
        if (!passes(trial, number)) break;
      }
      const double spent = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
      if (campaign_.verbose && spent > 0.25) say(fmt::format("program {}: took {:.1f} s\n", number, spent));
    }
  }

  Device* opened(std::unique_ptr<Device>& device, size_t position) const {
    // Two threads share a kernel's tasks as well as more would, and leave the cores to the other jobs.
    if (!device) device = openDevice(campaign_.devices[position].name, {.threads = 2}).value();
    return device.get();
  }

  bool passes(const Trial& trial, int64_t number) {
    const Verdict verdict = judge(trial.sample, trial.scrutiny);
    const bool refused = !verdict.refusal.empty();
    ++(refused ? tally_.passes.refused : tally_.passes.ran);
    if (trial.device && refused) ++tally_.devices[*trial.device].refused;
    if (verdict.ranOnDevice) ++tally_.devices[*trial.device].ran;
    count(verdict.tightness);
    for (size_t i = 0; i < rules_.size(); ++i) uses_[i] += verdict.rules.contains(rules_[i].name) ? 1 : 0;
    if (refused && campaign_.verbose) say(fmt::format("program {}: refused: {}\n", number, verdict.refusal));
    if (!verdict.finding) return true;
    if (announce(number, *verdict.finding))
      save(number, reduce(trial.sample, trial.scrutiny, *verdict.finding, kShrinkingSeconds));
    return false;
  }

  /// Each program weighs the same, or the few large ones would decide.
  void count(const Tightness& elements) {
    constexpr int64_t kWeight = 1'000'000;
    const int64_t all = std::max<int64_t>(elements.firm + elements.bounded + elements.open, 1);
    tally_.firm += elements.firm * kWeight / all;
    tally_.bounded += elements.bounded * kWeight / all;
    tally_.open += elements.open * kWeight / all;
  }

  /// Says whether the finding is worth shrinking.
  bool announce(int64_t number, const Finding& finding) {
    ++tally_.findings;
    say(fmt::format("program {}: {}\n", number, finding.text()));
    const size_t hash = std::hash<std::string>()(finding.place) + static_cast<size_t>(finding.kind);
    return tally_.alike[hash % tally_.alike.size()]++ < kShrunkOfAKind;
  }

  void save(int64_t number, const Reproducer& reproducer) const {
    const std::filesystem::path path = campaign_.out / fmt::format("{}-{}.uop", campaign_.seed, number);
    std::string comment = reproducer.finding.text();
    std::ranges::replace(comment, '\n', ' ');
    std::error_code ignored;  // Writing the file says what is wrong.
    std::filesystem::create_directories(campaign_.out, ignored);
    const std::string text = fmt::format("# {}\n{}", comment, reproducerText(reproducer.sample));
    const Result<> written = writeFile(path, text);
    say(written ? fmt::format("program {}: shrunk to {}: {}\n", number, path.string(), comment)
                : written.error().render() + "\n" + text);
  }

  /// Drawing the program may crash too, so all of this happens in a child.
  void reportCrash(int64_t number, int signal) {
    Finding finding{Finding::Kind::Crash, "a job", signal == SIGPROF ? "it hangs" : strsignal(signal)};
    if (!announce(number, finding)) return;
    const Clock::time_point deadline =
        Clock::now() + std::chrono::seconds(static_cast<int>(kShrinkingSeconds));
    survives([&] {
      limitTime(kHangSeconds);
      for (const Trial& trial : trialsOf(campaign_.seed, number, campaign_.devices)) {
        const auto crashes = [&](const Sample& sample) {
          return !survives([&] {
            limitTime(kHangSeconds);
            judge(sample, trial.scrutiny);
          });
        };
        if (!crashes(trial.sample)) continue;
        const Sample smallest = shrink(
            trial.sample, [&](const Sample& sample) { return Clock::now() < deadline && crashes(sample); });
        finding.place = placeOfCrash(smallest);
        return save(number, {smallest, finding});
      }
    });
  }

  void summarize() const {
    const auto row = [](std::string_view name, const Tally::Row& counts) {
      say(fmt::format("  {:<10} {:>9} ran {:>7} refused\n", name, counts.ran.load(), counts.refused.load()));
    };
    say(fmt::format("{} programs from number {} of seed {} in {:.0f} s, {} with a finding\n",
                    std::min(tally_.started.load(), campaign_.count), campaign_.first, campaign_.seed,
                    seconds(), tally_.findings.load()));
    row("lowerings", tally_.passes);
    for (size_t i = 0; i < campaign_.devices.size(); ++i) row(campaign_.devices[i].name, tally_.devices[i]);
    const double percent =
        static_cast<double>(std::max<int64_t>(tally_.firm + tally_.bounded + tally_.open, 1)) / 100;
    say(fmt::format(
        "Of a program's results, {:.1f}% had one allowed value, {:.1f}% a range and {:.1f}% any.\n",
        tally_.firm / percent, tally_.bounded / percent, tally_.open / percent));
  }

  void summarizeRules() const {
    std::vector<std::string_view> idle;
    for (size_t i = 0; i < rules_.size(); ++i) {
      if (uses_[i] == 0) idle.push_back(rules_[i].name);
    }
    say(fmt::format("{} of the {} rules made a step.\n", rules_.size() - idle.size(), rules_.size()));
    if (campaign_.verbose) say(fmt::format("The others: {}\n", fmt::join(idle, " ")));
  }

  const Campaign& campaign_;
  Clock::time_point start_ = Clock::now();
  Shared<Tally> shared_{1};
  Tally& tally_;
  std::vector<Rule> rules_ = listRules({}).value();
  Shared<Counter> uses_{rules_.size()};  ///< The lowerings in which each rule made a step.
  Shared<int64_t> current_;              ///< The program that each job is at.
};

}  // namespace

int64_t runCampaign(const Campaign& campaign) { return Runner(campaign).run(); }

}  // namespace ks::fuzz
