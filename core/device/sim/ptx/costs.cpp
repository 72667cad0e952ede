#include "device/sim/ptx/costs.h"

#include <algorithm>

namespace ks::sim {
namespace {

constexpr int kSectorBytes = 32;
constexpr int kWordBytes = 4;
constexpr int kBanks = 32;

/// At most one value for each lane, in order.
class Values {
 public:
  template <typename Function>
  Values(Mask lanes, Function valueOf) {
    forEachLane(lanes, [&](int lane) { values_[count_++] = valueOf(lane); });
    if (!std::is_sorted(begin(), end())) std::sort(begin(), end());
  }

  void dropRepeats() { count_ = std::unique(begin(), end()) - begin(); }
  Bits* begin() { return values_.data(); }
  Bits* end() { return values_.data() + count_; }

 private:
  Lanes values_;
  int64_t count_ = 0;
};

template <typename Function>
int64_t countDistinct(Mask lanes, Function valueOf) {
  Values values(lanes, valueOf);
  values.dropRepeats();
  return values.end() - values.begin();
}

int64_t sectorsFor(int64_t bytes) { return (bytes + kSectorBytes - 1) / kSectorBytes; }

void addGlobal(const WarpRequest& request, const Lanes& addresses, AccessCounts& counts) {
  counts.sectors += countDistinct(request.lanes, [&](int lane) { return addresses[lane] / kSectorBytes; });
  counts.fewestSectors +=
      sectorsFor(request.bytes * countDistinct(request.lanes, [&](int lane) { return addresses[lane]; }));
}

/// The lanes' local memories are interleaved word by word, so equal addresses lie side by side.
void addLocal(const WarpRequest& request, const Lanes& addresses, AccessCounts& counts) {
  const int words = std::max(request.bytes / kWordBytes, 1);
  counts.sectors += words * countDistinct(request.lanes, [&](int lane) {
                      return (addresses[lane] / kWordBytes * kWarpSize + lane) * kWordBytes / kSectorBytes;
                    });
  counts.fewestSectors += words * sectorsFor(kWordBytes * std::popcount(request.lanes));
}

/// A phase serves as many lanes as can ask for 128 bytes, and repeats for each further word of its busiest
/// bank. Wide accesses are aligned, so two that meet in any bank meet in their first.
void addShared(const WarpRequest& request, const Lanes& addresses, AccessCounts& counts) {
  const int phaseLanes = kWarpSize * kWordBytes / std::max(request.bytes, kWordBytes);
  for (int first = 0; first < kWarpSize; first += phaseLanes) {
    const Mask phase = kAllLanes >> (kWarpSize - phaseLanes) << first;
    Values words(request.lanes & phase, [&](int lane) { return addresses[lane] / kWordBytes; });
    if (!request.isAtomic) words.dropRepeats();  // Lanes share a word, but must take turns to update it.
    std::array<int, kBanks> load{};
    int passes = 1;
    for (const Bits word : words) passes = std::max(passes, ++load[word % kBanks]);
    counts.bankConflicts += passes - 1;
  }
}

}  // namespace

void addCost(const WarpRequest& request, const Lanes& addresses, AccessCounts& counts) {
  ++counts.requests;
  if (request.space == Space::Global) addGlobal(request, addresses, counts);
  if (request.space == Space::Local) addLocal(request, addresses, counts);
  if (request.space == Space::Shared) addShared(request, addresses, counts);
}

}  // namespace ks::sim
