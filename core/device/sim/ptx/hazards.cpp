#include "device/sim/ptx/hazards.h"

#include <algorithm>

namespace ks::sim {
namespace {

bool shareWarp(uint32_t thread, uint32_t other) { return thread / kWarpSize == other / kWarpSize; }

}  // namespace

Hazards::Hazards(int64_t bytes, int cellBytes, int64_t threads)
    : cellShift_(std::countr_zero(static_cast<unsigned>(cellBytes))),
      cells_(bytes >> cellShift_),
      seen_(threads) {}

void Hazards::startBlock() {
  if (cells_.empty()) return;
  std::ranges::fill(cells_, Cell{});
  strongCells_.clear();
  std::ranges::fill(seen_, std::array<Time, kWarpSize>{});
  now_ = lastBarrier_ = 1;
}

void Hazards::warpBarrier(int firstThread, Mask lanes) {
  ++now_;
  std::array<Time, kWarpSize> together{};
  forEachLane(lanes, [&](int lane) {
    std::ranges::transform(together, seen_[firstThread + lane], together.begin(), std::ranges::max);
    together[lane] = now_;
  });
  forEachLane(lanes, [&](int lane) { seen_[firstThread + lane] = together; });
}

/// The usual case, which needs no closer look: a barrier lies between this access and all that it could meet.
inline bool Hazards::isSettled(Touch how, const Cell& cell) const {
  if (cell.write.time >= lastBarrier_ || !strongCells_.empty()) return false;
  return how == Touch::Read || how == Touch::StrongRead ? cell.write.time != kNever
                                                        : cell.reads.last.time < lastBarrier_;
}

inline bool Hazards::races(Stamp earlier, Stamp access) const {
  if (earlier.time < lastBarrier_ || earlier.thread == access.thread) return false;
  return !shareWarp(earlier.thread, access.thread) ||
         earlier.time >= seen_[access.thread][earlier.thread % kWarpSize];
}

std::optional<Hazard> Hazards::meet(const Crowd& crowd, Stamp access, Hazard::Kind kind) const {
  for (const Stamp earlier : {crowd.last, crowd.other}) {
    if (races(earlier, access)) return Hazard{kind, earlier.thread, earlier.line};
  }
  return std::nullopt;
}

std::optional<Hazard> Hazards::check(Touch how, size_t cell, Stamp access) const {
  using enum Hazard::Kind;
  const bool reads = how == Touch::Read || how == Touch::StrongRead;
  const bool isStrong = how == Touch::StrongRead || how == Touch::StrongWrite;
  const StrongCell strong = strongCells_.empty() ? StrongCell{} : strongCells_[cell];
  const Stamp write = cells_[cell].write;
  if (write.time == kInFlight) return Hazard{CopyInFlight, write.thread, write.line};
  if (races(write, access)) return Hazard{AfterWrite, write.thread, write.line};
  if (reads && write.time == kNever && strong.writes.last.time == kNever) return Hazard{Unwritten};
  std::optional<Hazard> hazard;
  if (!isStrong) hazard = meet(strong.writes, access, AfterWrite);
  if (!hazard && !reads) hazard = meet(cells_[cell].reads, access, AfterRead);
  if (!hazard && !reads && !isStrong) hazard = meet(strong.reads, access, AfterRead);
  return hazard;
}

inline void Hazards::join(Crowd& crowd, Stamp access) const {
  const bool otherIsFurther = crowd.other.time >= lastBarrier_ &&
                              shareWarp(crowd.last.thread, access.thread) &&
                              !shareWarp(crowd.other.thread, access.thread);
  if (crowd.last.thread != access.thread && !otherIsFurther) crowd.other = crowd.last;
  crowd.last = access;
}

inline void Hazards::record(Touch how, size_t cell, Stamp access) {
  switch (how) {
    case Touch::Read: join(cells_[cell].reads, access); break;
    case Touch::StartCopy: access.time = kInFlight; [[fallthrough]];
    case Touch::Write: cells_[cell].write = access; break;
    case Touch::StrongRead:
    case Touch::StrongWrite:
      strongCells_.resize(cells_.size());
      join(how == Touch::StrongRead ? strongCells_[cell].reads : strongCells_[cell].writes, access);
  }
}

std::optional<std::pair<int, Hazard>> Hazards::touch(const SharedAccess& access, const Lanes& starts) {
  const Touch how = access.how;
  const size_t count = access.bytes >> cellShift_;
  for (Mask left = access.lanes; left != 0; left &= left - 1) {
    const int lane = firstLane(left);
    const Stamp stamp{now_, static_cast<uint32_t>(access.firstThread + lane),
                      static_cast<uint32_t>(access.line)};
    const size_t first = starts[lane] >> cellShift_;
    for (size_t cell = first; cell < first + count; ++cell) {
      if (!isSettled(how, cells_[cell])) {
        if (const std::optional<Hazard> hazard = check(how, cell, stamp)) return std::pair(lane, *hazard);
      }
      record(how, cell, stamp);
    }
  }
  return std::nullopt;
}

void Hazards::finishCopy(int64_t start, int bytes) {
  for (int64_t cell = start >> cellShift_; cell < (start + bytes) >> cellShift_; ++cell) {
    cells_[cell].write.time = now_;
  }
}

}  // namespace ks::sim
