/// Threefry-2x32 with 20 rounds, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1,
/// 2, 3".

#include <array>

#include "passes/decompose/formula.h"
#include "passes/decompose/groups.h"

namespace ks::formula {
namespace {

constexpr int kRounds = 20;
constexpr int kRoundsPerKey = 4;
constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
constexpr uint32_t kKeyParity = 0x1BD11BDA;

Node lowWord(Node x) { return cast(x, Scalar::U32); }
Node highWord(Node x) { return cast(x >> 32, Scalar::U32); }
Node rotateLeft(Node x, int count) { return x << count | x >> (32 - count); }

Rewrite unrollRounds(Node node) {
  const Node key = node[1];
  const std::array keys{lowWord(key), highWord(key), lowWord(key) ^ highWord(key) ^ kKeyParity};
  Node low = lowWord(node[0]) + keys[0];
  Node high = highWord(node[0]) + keys[1];
  for (int round = 1; round <= kRounds; ++round) {
    low = low + high;
    high = rotateLeft(high, kRotations[(round - 1) % kRotations.size()]) ^ low;
    if (round % kRoundsPerKey != 0) continue;
    const int injection = round / kRoundsPerKey;
    low = low + keys[injection % keys.size()];
    high = high + (keys[(injection + 1) % keys.size()] + injection);
  }
  return cast(low, Scalar::U64) | cast(high, Scalar::U64) << 32;
}

}  // namespace

std::vector<Rule> threefryRules() {
  return {requiredRule("unroll_threefry",
                       "Twenty rounds of add, rotate and xor, with the key added again after every fourth.",
                       {Op::Threefry}, always(unrollRounds))};
}

}  // namespace ks::formula
