#include "lab/duel.h"

#include <algorithm>
#include <cmath>

#include "ir/build.h"

namespace ks {
namespace {

/// A program without kernels takes no time at all, and times get divided by each other.
constexpr double kLeastMs = 1e-9;
/// Sides whose batches are within this factor take the longer one, so that what a batch itself costs cancels.
constexpr int64_t kSimilarBatches = 4;

bool writesInputs(const Program& program) {
  const auto writesInput = [](Node node) {
    return (isWrite(node.op()) || isAtomic(node.op())) && memoryOf(node[0]).is(Op::Param);
  };
  return std::ranges::any_of(program.kernels, [&](const LinearKernel& kernel) {
    return std::ranges::any_of(kernel.order, writesInput);
  });
}

}  // namespace

void Duel::place(size_t side, ContenderPtr contender) {
  if (sides_[side].contender == contender) return;
  sides_[side] = {std::move(contender)};
  isPrepared_ = false;
}

void Duel::distrustInputs() {
  sent_.clear();
  isPrepared_ = false;
}

Result<> Duel::prepare(const std::stop_token& stop) {
  if (isPrepared_) return {};
  BySide<const Arguments*> arguments{};
  decltype(sent_) sending;
  bool areKept = true;
  for (size_t side = 0; side < kSides; ++side) {
    const ContenderPtr& contender = sides_[side].contender;
    if (!contender) continue;
    device_.turnTo(side);
    if (!sides_[side].isCompiled) KS_TRY(device_.compile(contender->program, contender->code, stop));
    sides_[side].isCompiled = true;
    arguments[side] = contender->arguments.get();
    areKept = areKept && std::ranges::contains(sent_, contender->arguments);
    sending.push_back(contender->arguments);
  }
  KS_TRY(device_.share(arguments, areKept ? Inputs::Keep : Inputs::Send, stop));
  const auto spoilsInputs = [](const Side& side) {
    return side.contender && writesInputs(side.contender->program);
  };
  sent_ = std::ranges::any_of(sides_, spoilsInputs) ? decltype(sent_)() : std::move(sending);
  isPrepared_ = true;
  isUsed_ = false;
  return {};
}

Result<Duel::Outcome> Duel::execute(size_t side, const std::stop_token& stop) {
  if (isUsed_) isPrepared_ = false;
  KS_TRY(prepare(stop));
  isUsed_ = true;
  device_.turnTo(side);
  const Result<double> ms = device_.time(1, stop);
  Result<std::vector<Array>> outputs = ms.and_then([&](double) { return device_.download(stop); });
  if (outputs) return Outcome{std::move(*outputs), std::max(*ms, kLeastMs)};
  distrustInputs();
  return std::unexpected(std::move(outputs).error());
}

Result<double> Duel::time(size_t side, int64_t batch, const std::stop_token& stop) {
  device_.turnTo(side);
  if (cold_) return device_.timeCold(stop);
  // After the other side's turn, a short kernel would pay for the caches and for threads that went to sleep.
  if (batch > 1) KS_TRY(device_.time(1, stop));
  return device_.time(batch, stop).transform([&](double ms) { return ms / static_cast<double>(batch); });
}

Result<BySide<double>> Duel::sample(const std::stop_token& stop) {
  KS_TRY(prepare(stop));
  isUsed_ = true;
  BySide<double> ms{};
  do {
    const size_t first = random_() % kSides;
    for (const size_t side : {first, 1 - first}) {
      if (!sides_[side].contender) continue;
      const Result<double> taken = time(side, sides_[side].batch, stop);
      if (!taken) distrustInputs();
      KS_TRY(taken);
      ms[side] = std::max(*taken, kLeastMs);
    }
  } while (!cold_ && lengthenBatches(ms));
  return ms;
}

bool Duel::lengthenBatches(BySide<double> ms) {
  bool wereShort = false;
  for (size_t side = 0; side < kSides; ++side) {
    int64_t& batch = sides_[side].batch;
    if (ms[side] == 0 || batch == kMaxBatch || 2 * ms[side] * static_cast<double>(batch) >= kMinSampleMs)
      continue;
    batch = static_cast<int64_t>(std::min<double>(kMaxBatch, std::ceil(kMinSampleMs / ms[side])));
    wereShort = true;
  }
  const int64_t longer = std::max(sides_[0].batch, sides_[1].batch);
  const auto [less, more] = std::minmax(ms[0], ms[1]);
  const bool areSimilar = more <= kSimilarBatches * less &&
                          more * static_cast<double>(longer) <= 2 * kSimilarBatches * kMinSampleMs;
  if (!areSimilar || sides_[0].batch == sides_[1].batch) return wereShort;
  sides_[0].batch = sides_[1].batch = longer;
  return true;
}

}  // namespace ks
