#include "lab/tune/search.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "lab/estimate.h"
#include "render/render.h"
#include "schedule/pieces.h"

namespace ks::tuning {
namespace {

/// How many times the best schedule's estimate a candidate's may be. A planner's alternatives are seldom
/// nonsense, so they get more doubt in their favour than random edits do.
constexpr double kPlanLeniency = 2;
constexpr double kEditLeniency = 1.25;
/// Lowering costs a tenth of timing, so the cost model picks one of this many edits.
constexpr size_t kEditsPerTiming = 3;
constexpr double kUnseenChange = 0.002;
constexpr size_t kLeaders = 4;
/// A leader is at most this much slower than the best.
constexpr double kLeaderMargin = 1.05;
/// After this many moves in a row that find nothing new, there is nothing.
constexpr int kMostMisses = 100;

}  // namespace

Search::Search(Program start, std::shared_ptr<const Arguments> arguments, Tuning& tuning)
    : start_(std::move(start)), arguments_(std::move(arguments)), tuning_(tuning) {}

Result<Candidate> Search::build(const std::optional<ScheduleText>& schedule) {
  const Clock::time_point began = Clock::now();
  start_.settings.schedule = schedule;
  Result<Lowering> lowering = lower(start_);
  if (!lowering) return std::unexpected(std::move(lowering).error());
  Result<Code> code = render(lowering->program);
  if (!code) return std::unexpected(std::move(code).error());
  Candidate candidate{
      .schedule = schedule ? printSchedule(parseSchedule(*schedule).value()) : lowering->schedule,
      .actions = lowering->schedule,
      .cycles = estimate(lowering->program, arguments_->sizes).cycles()};
  candidate.contender =
      std::make_shared<Contender>(std::move(lowering->program), std::move(*code), arguments_);
  slowestMove_ = std::max(slowestMove_, Clock::now() - began);
  return candidate;
}

Result<> Search::begin(Candidate& byDefault, Clock::time_point until) {
  start_.settings.schedule.reset();
  Result<Lowering> fused = lower(start_, {.untilPass = "fuse"});
  if (!fused) {
    return fail(fmt::format("this graph has been scheduled already: its next pass is {}", start_.nextPass),
                "tune the kernel file, or a graph from before the pass schedule");
  }
  fused_ = std::move(*fused);
  const Result<Lowering> unfused = lower(start_, {.untilPass = "rangeify"});
  unfused_ = unfused ? unfused->program : fused_.program;
  byDefault.overrides.emplace();
  // A large graph's default schedule is planned in pieces, but any other is applied to the whole of it.
  slowestMove_ *= 1 + std::ssize(findPieces(Survey(fused_.program.root)));
  if (Clock::now() + slowestMove_ < until)
    byDefault.choices = replan(fused_.program, fused_.schedule, {}).choices;
  return {};
}

void Search::learn(Candidate candidate, double time, bool isWinner) {
  seenPrograms_.insert(candidate.contender->program.root.hash());
  candidate.contender.reset();
  if (candidate.overrides &&
      (isWinner || !bestPlanned_.candidate.overrides || time * kLeaderMargin < bestPlanned_.time)) {
    bestPlanned_ = {candidate, time};
    queueDecisions(candidate.choices);
  }
  leaders_.insert(isWinner ? leaders_.begin() : leaders_.end(), {std::move(candidate), time});
  std::ranges::stable_sort(leaders_.begin() + 1, leaders_.end(), {}, &Timed::time);
  while (leaders_.size() > kLeaders || leaders_.back().time > kLeaderMargin * leaders_.front().time)
    leaders_.pop_back();
}

/// Every choice's most promising alternative comes before any choice's second.
void Search::queueDecisions(std::span<const Choice> choices) {
  size_t most = 0;
  for (const Choice& choice : choices) most = std::max(most, choice.alternatives.size());
  for (size_t rank = 0; rank < most; ++rank) {
    for (const Choice& choice : choices) {
      if (rank >= choice.alternatives.size()) continue;
      Decision decision{choice.name, choice.alternatives[rank]};
      if (!std::ranges::contains(decisions_, decision)) decisions_.push_back(std::move(decision));
    }
  }
}

std::optional<Candidate> Search::next(Clock::time_point until, const std::stop_token& stop) {
  for (int misses = 0; misses < kMostMisses; ++misses) {
    if (stop.stop_requested() || Clock::now() + slowestMove_ > until) break;
    // Decisions come first, but a long list of them must not use up a short budget.
    const bool plans = std::bernoulli_distribution(decisions_.empty() ? 0.3 : 0.9)(random_);
    const auto replanning = decisions_.empty() ? &Search::mixDecisions : &Search::takeDecision;
    std::optional<Candidate> found = plans ? tryMove(replanning) : cheapestEdit(until);
    if (!found) continue;
    seenPrograms_.insert(found->contender->program.root.hash());
    return found;
  }
  return std::nullopt;
}

std::optional<Candidate> Search::cheapestEdit(Clock::time_point until) {
  std::vector<Candidate> edits;
  for (size_t draws = 0; draws < 4 * kEditsPerTiming && edits.size() < kEditsPerTiming; ++draws) {
    if (Clock::now() + slowestMove_ > until) break;
    if (std::optional<Candidate> found = tryMove(&Search::edit)) edits.push_back(std::move(*found));
  }
  if (edits.empty()) return std::nullopt;
  // An edit that the model hardly sees is most likely about a part that takes no time, so it goes last.
  std::ranges::stable_sort(edits, {}, [&](const Candidate& edit) {
    const auto isAlike = [&](const Timed& leader) {
      return std::abs(edit.cycles - leader.candidate.cycles) <= kUnseenChange * edit.cycles;
    };
    return std::pair(std::ranges::any_of(leaders_, isAlike), edit.cycles);
  });
  for (const Candidate& other : edits | std::views::drop(1))
    seenTexts_.erase(other.schedule);  // It may come up again.
  return std::move(edits.front());
}

std::optional<Candidate> Search::tryMove(std::optional<Candidate> (Search::*move)()) try {
  const Clock::time_point began = Clock::now();
  std::optional<Candidate> found = (this->*move)();
  slowestMove_ = std::max(slowestMove_, Clock::now() - began);
  return found;
} catch (const InternalError& error) {
  tuning_.rejected.push_back({Rejection::Why::Fault, "", fmt::format("expected that {}", error.what())});
  return std::nullopt;
}

std::optional<Candidate> Search::takeDecision() {
  const auto [name, value] = std::move(decisions_.front());
  decisions_.pop_front();
  Overrides overrides = *bestPlanned_.candidate.overrides;
  overrides[name] = value;
  return plan(overrides, fmt::format("{} = {}", name, value));
}

/// Some decisions only pay together.
std::optional<Candidate> Search::mixDecisions() {
  Overrides overrides = *bestPlanned_.candidate.overrides;
  std::vector<Choice> open = bestPlanned_.candidate.choices;
  std::erase_if(open, [](const Choice& choice) { return choice.alternatives.empty(); });
  std::ranges::shuffle(open, random_);
  open.resize(std::min<size_t>(open.size(), 2 + (random_() % 3)));
  std::string move;
  for (const Choice& choice : open) {
    overrides[choice.name] = anyOf(choice.alternatives, random_);
    move += fmt::format("{}{} = {}", move.empty() ? "" : ", ", choice.name, overrides[choice.name]);
  }
  return plan(overrides, move);
}

std::optional<Candidate> Search::plan(const Overrides& overrides, std::string move) {
  Replanned planned = replan(fused_.program, fused_.schedule, overrides);
  std::optional<Candidate> candidate = admit(planned.schedule, std::move(move), kPlanLeniency);
  if (!candidate) return std::nullopt;
  candidate->overrides = overrides;
  candidate->choices = std::move(planned.choices);
  return candidate;
}

std::optional<Candidate> Search::edit() {
  const Candidate& parent = leaders_[random_() % 2 == 0 ? 0 : random_() % leaders_.size()].candidate;
  std::optional<Mutation> mutation = mutate(unfused_, parseSchedule({parent.actions}).value(), random_);
  if (!mutation) return std::nullopt;
  // One edit may be a loss that the next turns into a gain: a wider tile needs fewer rows.
  if (random_() % 3 == 0) {
    if (const std::optional<Mutation> second = mutate(unfused_, mutation->actions, random_))
      mutation = {second->actions, mutation->description + ", " + second->description};
  }
  return admit(printSchedule(mutation->actions), std::move(mutation->description), kEditLeniency);
}

/// Every candidate is lowered from its text, so that text gives the very code that was timed.
std::optional<Candidate> Search::admit(const std::string& schedule, std::string move, double leniency) {
  if (!seenTexts_.insert(schedule).second) return std::nullopt;
  Result<Candidate> candidate = build(ScheduleText{schedule});
  if (!candidate && candidate.error().cause == Diagnostic::Cause::Internal)
    tuning_.rejected.push_back({Rejection::Why::Fault, schedule, candidate.error().message});
  if (!candidate || seenPrograms_.contains(candidate->contender->program.root.hash())) return std::nullopt;
  if (candidate->cycles > leniency * leaders_.front().candidate.cycles) {
    ++tuning_.pruned;
    return std::nullopt;
  }
  candidate->move = std::move(move);
  return std::move(*candidate);
}

}  // namespace ks::tuning
