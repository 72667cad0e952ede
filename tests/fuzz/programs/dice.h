/// Random choices that are the same on every machine, which the standard's distributions are not.
#pragma once

#include <initializer_list>
#include <random>
#include <utility>
#include <vector>

namespace ks::fuzz {

class Dice {
 public:
  /// Different keys give unrelated throws.
  Dice(std::initializer_list<uint64_t> keys) {
    for (const uint64_t key : keys) engine_.seed(engine_() ^ key);
  }

  uint64_t bits() { return engine_(); }
  int64_t below(int64_t limit) { return static_cast<int64_t>(bits() % static_cast<uint64_t>(limit)); }
  int64_t between(int64_t lowest, int64_t highest) { return lowest + below(highest - lowest + 1); }
  bool oneIn(int64_t count) { return below(count) == 0; }

  template <typename Items>
  auto pick(const Items& items) {
    return *(items.begin() + below(std::ssize(items)));
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return pick<std::initializer_list<T>>(items);
  }

  /// The numbers below `count`, in any order.
  std::vector<int64_t> permutation(int64_t count) {
    std::vector<int64_t> order;
    for (int64_t i = 0; i < count; ++i) {
      order.push_back(i);
      std::swap(order[i], order[below(i + 1)]);
    }
    return order;
  }

  /// Some of the numbers below `count`, in rising order, and at least one if there is any.
  std::vector<int64_t> subset(int64_t count) {
    const int64_t certain = count > 0 ? below(count) : 0;
    std::vector<int64_t> chosen;
    for (int64_t i = 0; i < count; ++i) {
      if (i == certain || oneIn(4)) chosen.push_back(i);
    }
    return chosen;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ks::fuzz
