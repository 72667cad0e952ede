#include "tests/ptx/builder_cases.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ks::test {
namespace {

using namespace ptx;
using enum Type;
using Cases = std::vector<BuilderCase>;

// What the kernel does with the builder `k` and the operands `x`.
#define BUILD(...) [=](Builder& k, [[maybe_unused]] const Operands& x) -> Value { return __VA_ARGS__; }
// The answer for thread `t`, whose operands are `a`, `b` and `c` of type T.
#define ANSWER(T, ...)                                     \
  [=](const Columns& in, int t) {                          \
    [[maybe_unused]] const auto a = fromBits<T>(in[0][t]); \
    [[maybe_unused]] const auto b = fromBits<T>(in[1][t]); \
    [[maybe_unused]] const auto c = fromBits<T>(in[2][t]); \
    return toBits(__VA_ARGS__);                            \
  }

/// An integer type, with its values in 128 bits, where nothing overflows.
struct Integers {
  Type type;

  [[nodiscard]] int bits() const { return 8 * bytes(type); }
  [[nodiscard]] __int128 operator()(uint64_t raw) const {
    const __int128 value = wrap(raw);
    return isSigned(type) && bit(raw, bits() - 1) ? value - (__int128{1} << bits()) : value;
  }
  [[nodiscard]] uint64_t wrap(unsigned __int128 value) const {
    return value & (~uint64_t{0} >> (64 - bits()));
  }
  [[nodiscard]] unsigned __int128 product(uint64_t a, uint64_t b) const {
    return static_cast<unsigned __int128>((*this)(a)) * static_cast<unsigned __int128>((*this)(b));
  }
  [[nodiscard]] uint64_t reversed(uint64_t raw) const {
    uint64_t result = 0;
    for (int i = 0; i < bits(); ++i) result = 2 * result + bit(raw, i);
    return result;
  }
  static uint64_t bit(uint64_t raw, int position) { return raw >> position & 1; }
};

/// A u32 from 0 to 15.
Value nibble(Builder& k, const Value& x) { return k.bitAnd(k.convert(U32, x), u32(15)); }

void addIntegerCases(Cases& cases, Type type) {
  const Integers n{type};
  const Value one = integer(type, 1);
  const auto add = [&](const char* name, decltype(BuilderCase::build) build,
                       decltype(BuilderCase::answer) answer) {
    cases.push_back({name, type, std::move(build), std::move(answer)});
  };
#define EXPECT(...) ANSWER(uint64_t, n.wrap(__VA_ARGS__))
  add("add", BUILD(k.add(x.a, x.b)), EXPECT(a + b));
  add("sub", BUILD(k.sub(x.a, x.b)), EXPECT(a - b));
  add("mul.lo", BUILD(k.mul(x.a, x.b)), EXPECT(a * b));
  add("mul.hi", BUILD(k.mul(x.a, x.b, Part::Hi)), EXPECT(n.product(a, b) >> n.bits()));
  add("mad.lo", BUILD(k.mad(x.a, x.b, x.c)), EXPECT(a * b + c));
  add("mad.hi", BUILD(k.mad(x.a, x.b, x.c, Part::Hi)), EXPECT((n.product(a, b) >> n.bits()) + c));
  add("div", BUILD(k.div(x.a, k.add(k.convert(type, nibble(k, x.b)), one))), EXPECT(n(a) / (b % 16 + 1)));
  add("rem", BUILD(k.rem(x.a, k.add(k.convert(type, nibble(k, x.b)), one))), EXPECT(n(a) % (b % 16 + 1)));
  add("min", BUILD(k.min(x.a, x.b)), EXPECT(std::min(n(a), n(b))));
  add("max", BUILD(k.max(x.a, x.b)), EXPECT(std::max(n(a), n(b))));
  add("setp.lt", BUILD(k.select(k.compare(Relation::Lt, x.a, x.b), x.c, one)), EXPECT(n(a) < n(b) ? c : 1));
  add("and, or", BUILD(k.bitOr(k.bitAnd(x.a, x.b), x.c)), EXPECT((a & b) | c));
  add("xor, not", BUILD(k.bitXor(k.bitNot(x.a), x.b)), EXPECT(~a ^ b));
  add("shl", BUILD(k.shl(x.a, nibble(k, x.b))), EXPECT(a << b % 16));
  add("shr", BUILD(k.shr(x.a, nibble(k, x.b))), EXPECT(n(a) >> b % 16));
  add("brev", BUILD(k.brev(x.a)), EXPECT(n.reversed(a)));
  add("clz", BUILD(k.clz(x.a)), EXPECT(n.bits() - std::bit_width(a)));
  add("popc", BUILD(k.popc(x.a)), EXPECT(std::popcount(a)));
  add("bfind", BUILD(k.bfind(x.a)), ANSWER(uint64_t, std::bit_width(n.wrap(n(a) < 0 ? ~a : a)) - 1));
  add("bfe", BUILD(k.bfe(x.a, nibble(k, x.b), u32(8))),
      EXPECT(Integers{isSigned(type) ? S8 : U8}(a >> b % 16)));
  add("bfi", BUILD(k.bfi(x.a, x.b, u32(4), u32(12))), EXPECT((b & ~uint64_t{0xfff0}) | (a << 4 & 0xfff0)));
  add("cvt to f32", BUILD(k.convert(F32, x.a)), ANSWER(uint64_t, static_cast<float>(n(a))));
  add("cvt to s8", BUILD(k.convert(S8, x.a)), ANSWER(uint8_t, a));
  if (isSigned(type)) {
    add("neg", BUILD(k.neg(x.a)), EXPECT(-a));
    add("abs", BUILD(k.abs(x.a)), EXPECT(n(a) < 0 ? -a : a));
  }
  if (n.bits() == 32) {
    const Type wide = isSigned(type) ? S64 : U64;
    add("mul.wide", BUILD(k.mul(x.a, x.b, Part::Wide)),
        ANSWER(uint64_t, static_cast<uint64_t>(n.product(a, b))));
    add("mad.wide", BUILD(k.mad(x.a, x.b, k.convert(wide, x.c), Part::Wide)),
        ANSWER(uint64_t, static_cast<uint64_t>(n.product(a, b) + n(c))));
  }
#undef EXPECT
}

/// The parts of `a`, each times a byte of `b`, from byte `first` on.
uint32_t dotProduct(uint64_t a, Integers partOfA, uint64_t b, Integers byteOfB, int first) {
  __int128 sum = 0;
  for (int i = 0; i * partOfA.bits() < 32; ++i)
    sum += partOfA(a >> i * partOfA.bits()) * byteOfB(b >> 8 * (first + i));
  return static_cast<uint32_t>(sum);
}

void addDotCases(Cases& cases, Type left, Type right) {
  const Type sum = left == U32 && right == U32 ? U32 : S32;
  const Integers byteOfA{isSigned(left) ? S8 : U8};
  const Integers halfOfA{isSigned(left) ? S16 : U16};
  const Integers byteOfB{isSigned(right) ? S8 : U8};
  const std::string signs = fmt::format("by {}", name(right));
  cases.push_back({"dp4a " + signs, left, BUILD(k.dp4a(x.a, x.b.as(right), x.c.as(sum))),
                   ANSWER(uint32_t, c + dotProduct(a, byteOfA, b, byteOfB, 0))});
  for (const Part part : {Part::Lo, Part::Hi}) {
    cases.push_back({"dp2a " + signs, left, BUILD(k.dp2a(x.a, x.b.as(right), x.c.as(sum), part)),
                     ANSWER(uint32_t, c + dotProduct(a, halfOfA, b, byteOfB, part == Part::Lo ? 0 : 2))});
  }
}

/// PTX orders -0 below +0.
template <typename T>
T extreme(T a, T b, bool largest, Nan nan) {
  if (std::isnan(a) || std::isnan(b)) return nan == Nan::Keep ? NAN : (std::isnan(a) ? b : a);
  return (a == b ? std::signbit(a) : a < b) == largest ? b : a;
}

bool holds(Relation relation, double a, double b) {
  const std::array all{a == b, a != b, (a < b), a <= b, (a > b), a >= b, std::isunordered(a, b)};
  return all[std::to_underlying(relation)];
}

double whole(double x, Rounding rounding) {
  return std::array{std::nearbyint(x), std::trunc(x), std::floor(x),
                    std::ceil(x)}[std::to_underlying(rounding)];
}

template <typename T>
void addFloatCases(Cases& cases, Type type) {
  const auto add = [&](const char* name, decltype(BuilderCase::build) build,
                       decltype(BuilderCase::answer) answer) {
    cases.push_back({name, type, std::move(build), std::move(answer)});
  };
  add("mul, then add", BUILD(k.add(k.mul(x.a, x.b), x.c)), ANSWER(T, a * b + c));
  add("sub, neg, abs", BUILD(k.sub(k.neg(x.a), k.abs(x.b))), ANSWER(T, -a - std::abs(b)));
  add("fma", BUILD(k.fma(x.a, x.b, x.c)), ANSWER(T, std::fma(a, b, c)));
  add("div", BUILD(k.div(x.a, x.b)), ANSWER(T, a / b));
  add("rcp", BUILD(k.rcp(x.a)), ANSWER(T, 1 / a));
  add("sqrt", BUILD(k.sqrt(x.a)), ANSWER(T, std::sqrt(a)));
  for (const Nan nan : {Nan::Drop, Nan::Keep}) {
    add("min", BUILD(k.min(x.a, x.b, nan)), ANSWER(T, extreme(a, b, false, nan)));
    add("max", BUILD(k.max(x.a, x.b, nan)), ANSWER(T, extreme(a, b, true, nan)));
  }
  using enum Relation;
  for (const Relation relation : {Eq, Ne, Lt, Le, Gt, Ge, Unordered}) {
    add("setp", BUILD(k.select(k.compare(relation, x.a, x.b), u32(1), u32(0))),
        ANSWER(T, holds(relation, a, b)));
  }
  for (const Rounding rounding : {Rounding::Nearest, Rounding::TowardZero, Rounding::Down, Rounding::Up}) {
    add("round", BUILD(k.round(x.a, rounding)), ANSWER(T, static_cast<T>(whole(a, rounding))));
    add("cvt to s32", BUILD(k.convert(S32, k.max(x.a, real(type, -1e6)), rounding)),
        ANSWER(T, static_cast<int32_t>(std::min(whole(std::fmax(a, -1e6), rounding), 0x1p31 - 1))));
  }
}

/// The bounds of the approximations are the PTX manual's, and half an ULP for rounding the answer.
void addFunctionCases(Cases& cases) {
  struct Function {
    const char* name;
    Value (Builder::*method)(const Value&, Precision);
    double (*answer)(double);
    Tolerance approximate;
  };
  constexpr double kUlp = 0x1p-23;
  constexpr double kTiny = 0x1p-149;
  const std::initializer_list<Function> functions{
      {"rcp", &Builder::rcp, [](double x) { return 1 / x; }, {1.5 * kUlp, kTiny}},
      {"sqrt", &Builder::sqrt, [](double x) { return std::sqrt(x); }, {1.5 * kUlp}},
      {"rsqrt", &Builder::rsqrt, [](double x) { return 1 / std::sqrt(x); }, {1.6 * kUlp}},
      {"ex2", &Builder::ex2, [](double x) { return std::exp2(x); }, {2.5 * kUlp, 2 * kTiny}},
      {"lg2", &Builder::lg2, [](double x) { return std::log2(x); }, {2.5 * kUlp, 0x1p-22}},
      {"sin", &Builder::sin, [](double x) { return std::sin(x); }, {0.5 * kUlp, std::exp2(-20.5), 6.28}},
      {"cos", &Builder::cos, [](double x) { return std::cos(x); }, {0.5 * kUlp, std::exp2(-20.5), 6.28}},
  };
  for (const Function& function : functions) {
    for (const Precision precision : {Precision::Exact, Precision::Approximate}) {
      cases.push_back({function.name, F32, BUILD((k.*function.method)(x.a, precision)),
                       ANSWER(float, static_cast<float>(function.answer(a))), "sm_75",
                       precision == Precision::Exact ? Tolerance{kUlp, kTiny} : function.approximate});
    }
  }
  cases.push_back({"div.approx",
                   F32,
                   BUILD(k.div(x.a, f32(7), Precision::Approximate)),
                   ANSWER(float, a / 7),
                   "sm_75",
                   {2.5 * kUlp, 2 * kTiny}});
}

/// A narrow float format as the list of its values, so that rounding is a search.
struct Format {
  int exponentBits;
  int fractionBits;
  uint32_t largest;  ///< The code of the largest finite value.
  bool saturates = false;

  [[nodiscard]] uint32_t sign() const { return 1U << (exponentBits + fractionBits); }
  [[nodiscard]] double magnitude(uint32_t code) const {
    const int exponent = static_cast<int>(code >> fractionBits);
    const double fraction = std::ldexp(code % (1U << fractionBits), -fractionBits);
    return std::ldexp(fraction + (exponent > 0 ? 1 : 0),
                      std::max(exponent, 1) - (1 << (exponentBits - 1)) + 1);
  }
  [[nodiscard]] uint32_t encode(double x, Rounding rounding = Rounding::Nearest) const {
    if (std::isnan(x)) return sign() - 1;
    const double size = std::abs(x);
    const bool mayOverflow = !saturates && (rounding == Rounding::Nearest || std::isinf(x));
    const uint32_t last = mayOverflow ? largest + 1 : largest;
    uint32_t code = 0;
    for (uint32_t step = sign(); step > 0; step /= 2) {
      if (code + step <= last && magnitude(code + step) <= size) code += step;
    }
    const double middle = (magnitude(code) + magnitude(code + 1)) / 2;
    if (rounding == Rounding::Nearest && code < last && (size > middle || (size == middle && code % 2 == 1)))
      ++code;
    return code + (std::signbit(x) ? sign() : 0);
  }
  [[nodiscard]] float rounded(double x) const {
    const uint32_t code = encode(x) % sign();
    return static_cast<float>(std::isnan(x) ? x
                                            : std::copysign(code > largest ? INFINITY : magnitude(code), x));
  }
};

void addNarrowFloatCases(Cases& cases) {
  static constexpr Format kF16{5, 10, 0x7bff};
  for (const Type type : {F16, BF16}) {
    const Format format = type == F16 ? kF16 : Format{8, 7, 0x7f7f};
    const std::string_view lowest = type == F16 ? "sm_75" : "sm_80";
    const std::string suffix(name(type));
    for (const Rounding rounding : {Rounding::Nearest, Rounding::TowardZero}) {
      cases.push_back({"cvt to " + suffix, F32, BUILD(k.convert(type, x.a, rounding)),
                       ANSWER(float, format.encode(a, rounding)), lowest});
    }
    cases.push_back({"cvt from " + suffix, F32, BUILD(k.convert(F32, k.convert(type, x.a))),
                     ANSWER(float, format.rounded(a)), lowest});
    cases.push_back({"cvt to two " + suffix, F32,
                     BUILD(k.convertPair(type == F16 ? F16x2 : BF16x2, x.a, x.b)),
                     ANSWER(float, format.encode(a) | format.encode(b) << 16), "sm_80"});
  }
  for (const Type type : {E4M3x2, E5M2x2}) {
    const Format format = type == E4M3x2 ? Format{4, 3, 0x7e, true} : Format{5, 2, 0x7b, true};
    const std::string suffix(name(type));
    cases.push_back({"cvt to " + suffix, F32, BUILD(k.convertPair(type, x.a, x.b)),
                     ANSWER(float, format.encode(a) | format.encode(b) << 8), "sm_89"});
    cases.push_back({"cvt f16x2 to " + suffix, F32, BUILD(k.convert(type, k.convertPair(F16x2, x.a, x.b))),
                     ANSWER(float, format.encode(kF16.rounded(a)) | format.encode(kF16.rounded(b)) << 8),
                     "sm_89"});
    cases.push_back(
        {"cvt from " + suffix, F32,
         BUILD(k.convert(F32, k.split(F16, k.convert(F16x2, k.convertPair(type, x.a, x.b))).second)),
         ANSWER(float, format.rounded(b)), "sm_89"});
  }
  cases.push_back({"cvt to f32", F64, BUILD(k.convert(F32, x.a)), ANSWER(double, static_cast<float>(a))});
  cases.push_back({"cvt to f64", F32, BUILD(k.convert(F64, x.a)), ANSWER(float, static_cast<double>(a))});
  cases.push_back({"mov to bits", F32, BUILD(k.reinterpret(U32, x.a)), ANSWER(uint32_t, a)});
  cases.push_back({"mov halves", U32, BUILD(k.join(U32, k.split(B16, x.a).second, k.split(B16, x.b).first)),
                   ANSWER(uint32_t, a >> 16 | b << 16)});
}

/// 16 bytes of the thread's own.
Address ownSlot(Builder& k, const Operands& x, StateSpace space) {
  if (space == StateSpace::Local) return k.array(space, "slot", 16);
  return k.element(space == StateSpace::Global ? x.scratch : k.array(space, "slots", 16 * kCaseThreads),
                   x.thread, 16);
}

/// What the memory holds afterwards, if the atomic returned what it held before.
Value afterAtomic(Builder& k, const Operands& x, StateSpace space, std::optional<Atomic> operation) {
  const Address slot = ownSlot(k, x, space);
  k.store(slot, x.a);
  const Value old = operation ? k.atomic(*operation, slot, x.b) : k.compareAndSwap(slot, x.b, x.c);
  const Type bits = bytes(old.type) == 4 ? U32 : U64;
  const Value same = k.compare(Relation::Eq, k.reinterpret(bits, old), k.reinterpret(bits, x.a));
  return k.load(old.type, slot, same);
}

void addAtomicCases(Cases& cases, StateSpace space) {
  const auto add = [&](Type type, std::optional<Atomic> operation, decltype(BuilderCase::answer) answer) {
    cases.push_back({"atom", type, BUILD(afterAtomic(k, x, space, operation)), std::move(answer)});
  };
  for (const Type type : {S32, U32, S64, U64}) {
    const Integers n{type};
    add(type, Atomic::Add, ANSWER(uint64_t, n.wrap(a + b)));
    add(type, Atomic::Min, ANSWER(uint64_t, n(a) < n(b) ? a : b));
    add(type, Atomic::Max, ANSWER(uint64_t, n(a) < n(b) ? b : a));
    if (isSigned(type)) continue;
    add(type, Atomic::And, ANSWER(uint64_t, a& b));
    add(type, Atomic::Or, ANSWER(uint64_t, a | b));
    add(type, Atomic::Xor, ANSWER(uint64_t, a ^ b));
    add(type, Atomic::Exchange, ANSWER(uint64_t, b));
    add(type, std::nullopt, ANSWER(uint64_t, a == b ? c : a));
  }
  add(U32, Atomic::Inc, ANSWER(uint32_t, a >= b ? 0 : a + 1));
  add(U32, Atomic::Dec, ANSWER(uint32_t, a == 0 || a > b ? b : a - 1));
  add(F64, Atomic::Add, ANSWER(double, a + b));
  add(F32, Atomic::Add, ANSWER(float, a + b));
  cases.back().tolerance.absolute = 0x1p-125;  // In global memory this one flushes denormals.
}

Value throughVectors(Builder& k, const Operands& x, StateSpace space) {
  const Address slot = ownSlot(k, x, space);
  k.storeVector(slot, std::array{x.a, x.b, x.c, u32(5)});
  k.store(slot.plus(4), x.c.as(U8), k.compare(Relation::Lt, x.a, x.b));
  const std::vector<Value> wide = k.loadVector(U64, 2, slot);
  return k.sub(wide[0], wide[1]);
}

/// Reads the `a` of thread `t ^ distance`, by way of memory.
Value exchanged(Builder& k, const Operands& x, StateSpace space, uint32_t distance,
                const std::function<void()>& meet) {
  const Address all = space == StateSpace::Global ? x.scratch : k.array(space, "all", 4 * kCaseThreads);
  k.store(k.element(all, x.thread, 4), x.a);
  meet();
  return k.load(U32, k.element(all, k.bitXor(x.thread, u32(distance)), 4));
}

/// Copies a, b, c, a over ones, reading only `read` bytes, and adds up the four words.
Value copiedAsync(Builder& k, const Operands& x, int bytes, const std::optional<Value>& read, bool byGroups) {
  const Address from = ownSlot(k, x, StateSpace::Global);
  const Address to = ownSlot(k, x, StateSpace::Shared);
  k.storeVector(from, std::array{x.a, x.b, x.c, x.a});
  k.storeVector(to, std::vector(4, u32(1)));
  k.barrier();
  k.copyAsync(to, from, bytes, read);
  if (byGroups) {
    k.commitCopies();
    k.commitCopies();
    k.waitForCopies(1);
  } else {
    k.waitForAllCopies();
  }
  Value sum = u32(0);
  for (const Value& word : k.loadVector(U32, 4, to)) sum = k.add(sum, word);
  return sum;
}

void addMemoryCases(Cases& cases) {
  using enum StateSpace;
  for (const StateSpace space : {Global, Shared, Local}) {
    cases.push_back(
        {"ld and st", U32, BUILD(throughVectors(k, x, space)),
         ANSWER(uint64_t, (a | (a < b ? b / 256 * 256 + c % 256 : b) << 32) - (c | uint64_t{5} << 32))});
    if (space != Local) addAtomicCases(cases, space);
  }
  for (const bool byGroups : {false, true}) {
    cases.push_back(
        {"cp.async 4", U32, BUILD(copiedAsync(k, x, 4, {}, byGroups)), ANSWER(uint32_t, a + 3), "sm_80"});
    cases.push_back(
        {"cp.async 8", U32, BUILD(copiedAsync(k, x, 8, {}, byGroups)), ANSWER(uint32_t, a + b + 2), "sm_80"});
    cases.push_back({"cp.async 16", U32, BUILD(copiedAsync(k, x, 16, u32(12), byGroups)),
                     ANSWER(uint32_t, a + b + c), "sm_80"});
  }
  cases.push_back({"bar.sync", U32, BUILD(exchanged(k, x, Shared, 97, [&] { k.barrier(); })),
                   ANSWER(int, in[0][t ^ 97])});
  cases.push_back({"bar.warp.sync", U32, BUILD(exchanged(k, x, Shared, 5, [&] { k.warpBarrier(); })),
                   ANSWER(int, in[0][t ^ 5])});
  for (const Scope scope : {Scope::Block, Scope::Cluster, Scope::Gpu, Scope::System}) {
    cases.push_back({"fence", U32,
                     BUILD(exchanged(k, x, Global, 97,
                                     [&] {
                                       k.fence(scope);
                                       k.barrier();
                                     })),
                     ANSWER(int, in[0][t ^ 97]), scope == Scope::Cluster ? "sm_90" : "sm_75"});
  }
  for (const Type type : {U32, F32, S64, F64}) {
    cases.push_back({"shfl.idx", type, BUILD(k.shuffle(Shuffle::Index, x.a, u32(9))),
                     ANSWER(int, in[0][t / 32 * 32 + 9])});
    cases.push_back({"shfl.up", type, BUILD(k.shuffle(Shuffle::Up, x.a, u32(3))),
                     ANSWER(int, in[0][t % 32 < 3 ? t : t - 3])});
    cases.push_back({"shfl.down", type, BUILD(k.shuffle(Shuffle::Down, x.a, u32(3))),
                     ANSWER(int, in[0][t % 32 > 28 ? t : t + 3])});
    cases.push_back(
        {"shfl.bfly", type, BUILD(k.shuffle(Shuffle::Butterfly, x.a, u32(6))), ANSWER(int, in[0][t ^ 6])});
  }
}

Value triangular(Builder& k, const Value& count, int unroll) {
  const Value sum = k.copy(u32(0));
  k.loop(count, unroll, [&](const Value& i) { k.increment(sum, i); });
  return sum;
}

Value rawStatement(Builder& k, std::string_view opcode, const Value& a, const Value& b) {
  const Value result = k.newRegister(a.type);
  k.raw(fmt::format("{{\n{} {}, {}, {};  // cp.async in a comment\n}}", opcode, result.text, a.text, b.text));
  return result;
}

void addFlowCases(Cases& cases) {
  for (const int unroll : {0, 1, 4}) {
    cases.push_back({"loop", U32, BUILD(triangular(k, nibble(k, x.a), unroll)),
                     ANSWER(uint32_t, a % 16 * (a % 16 - 1) / 2)});
  }
  for (const Axis axis : {Axis::X, Axis::Y, Axis::Z}) {
    const bool isX = axis == Axis::X;
    cases.push_back({"%tid", U32, BUILD(k.special(Special::ThreadId, axis)), ANSWER(int, isX ? t : 0)});
    cases.push_back(
        {"%ntid", U32, BUILD(k.special(Special::BlockSize, axis)), ANSWER(int, isX ? kCaseThreads : 1)});
    cases.push_back({"%ctaid", U32, BUILD(k.special(Special::BlockId, axis)), ANSWER(int, 0)});
    cases.push_back({"%nctaid", U32, BUILD(k.special(Special::GridSize, axis)), ANSWER(int, 1)});
  }
  cases.push_back({"%laneid", U32, BUILD(k.laneId()), ANSWER(int, t % 32)});
  cases.push_back({"raw", U32, BUILD(rawStatement(k, "mul.hi.u32", x.a, x.b)), ANSWER(uint64_t, a* b >> 32)});
  cases.push_back({"raw max.NaN", F32, BUILD(rawStatement(k, "max.NaN.f32", x.a, x.b)),
                   ANSWER(float, extreme(a, b, true, Nan::Keep)), "sm_80"});
}

}  // namespace

std::vector<BuilderCase> builderCases() {
  Cases cases;
  for (const Type type : {S32, U32, S64, U64}) addIntegerCases(cases, type);
  for (const Type left : {S32, U32}) {
    for (const Type right : {S32, U32}) addDotCases(cases, left, right);
  }
  addFloatCases<float>(cases, F32);
  addFloatCases<double>(cases, F64);
  addFunctionCases(cases);
  addNarrowFloatCases(cases);
  addMemoryCases(cases);
  addFlowCases(cases);
  return cases;
}

}  // namespace ks::test
