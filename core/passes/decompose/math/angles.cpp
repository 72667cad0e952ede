#include "passes/decompose/math/angles.h"

#include <bit>
#include <numbers>

namespace ks::formula {
namespace {

/// The bits of 2 / pi after the point, as many as the largest f64 needs.
constexpr auto kTwoOverPi = std::to_array<uint64_t>(
    {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
     0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
     0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
     0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab});

/// How many bits the number of quarters may have on the short path.
int ordinaryBits(const Reals& w) { return w.fuses() ? w.pick(16, 30) : w.pick(12, 24); }

/// Three words of 2 / pi, from bit `offset` on, which counts from one word before the point. The words are
/// chosen by `where`, not loaded, so that each lane can have its own.
std::array<Node, 3> windowAt(const Reals& w, Node offset) {
  constexpr size_t kNeeded = 4;
  const int width = offset.dtype().bits();
  const size_t lastStart = (w.bias() - w.fractionBits() + width - 1) / width;
  std::vector<Node> words{like(offset, 0)};
  for (int bit = 0; words.size() < lastStart + kNeeded; bit += width) {
    words.push_back(like(offset, kTwoOverPi[bit / 64] >> (64 - width - bit % 64)));
  }
  for (size_t step = std::bit_floor(lastStart); step > 0; step /= 2) {
    const Node stays = equal(offset & step * width, 0);
    for (size_t i = 0; i + step < words.size(); ++i) words[i] = select(stays, words[i], words[i + step]);
    words.resize(step - 1 + kNeeded);
  }
  const Node shift = offset & (width - 1);
  const auto word = [&](int i) { return words[i] << shift | words[i + 1] >> 1 >> (shift ^ (width - 1)); };
  return {word(0), word(1), word(2)};
}

/// The signed fraction that two words hold. Half a word fits in a float, and sums of those lose nothing.
Pair fractionOf(const Reals& w, Node high, Node low) {
  const int half = high.dtype().bits() / 2;
  const auto digit = [&](Node word, int place) {
    const Node bits = place % 2 == 1 ? word >> half : word & ((uint64_t{1} << half) - 1);
    return cast(asSigned(bits), w.real(0).dtype().scalar) * std::ldexp(1, -half * place);
  };
  const Pair total =
      sum(exactSum(digit(asSigned(high), 1), digit(high, 2)), exactSum(digit(low, 3), digit(low, 4)));
  return exactSum(total.high, total.low);
}

}  // namespace

double largestOrdinaryAngle(const Reals& w) { return std::ldexp(1, ordinaryBits(w)); }

/// Cody and Waite's way: pi / 2 is taken away in pieces, each product exact by FMA or by being short.
Angle reduceOrdinary(const Reals& w, Node x) {
  const Whole quarters = w.nearest(x, 2 / std::numbers::pi, 0);
  Node rest = x;
  for (const double piece : w.fuses() ? w.pieces(kHalfPi, 3, 0) : w.pieces(kHalfPi, 4, ordinaryBits(w))) {
    rest = w.mulAdd(quarters.value, -piece, rest);
  }
  return {quarters.bits, rest};
}

/// Payne and Hanek's way. x is an integer times 2^e, so the bits of 2 / pi above 2^(1 - e) add only whole
/// turns, and those three words further down add too little to matter.
Angle reduceLarge(const Reals& w, Node x) {
  const int width = x.dtype().bits();
  const uint64_t leadingOne = uint64_t{1} << w.fractionBits();
  const Node integer = (asUnsigned(x) & (leadingOne - 1)) | leadingOne;
  const auto window =
      windowAt(w, (asUnsigned(x) >> w.fractionBits()) + (width - 2 - w.bias() - w.fractionBits()));

  // The product's top two words count turns: two bits of quarters, then a fraction of one.
  const Node carried = make(Op::MulHi, {integer, window[2]});
  const Node low = integer * window[1] + carried;
  const Node high =
      integer * window[0] + make(Op::MulHi, {integer, window[1]}) + cast(low < carried, low.dtype().scalar);
  const Node quarters = (high + (uint64_t{1} << (width - 3))) >> (width - 2);
  const Pair rest =
      w.product(fractionOf(w, high << 2 | low >> (width - 2), low << 2), w.pair({kHalfPi[0], kHalfPi[1]}));
  return {quarters, select(x < kInfinity, rest.high + rest.low, kNan)};
}

}  // namespace ks::formula
