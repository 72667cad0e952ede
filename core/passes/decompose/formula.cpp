#include "passes/decompose/formula.h"

#include <algorithm>
#include <array>

#include "eval/fold.h"

namespace ks::formula {
namespace {

Node firstNode(std::initializer_list<Operand> operands) {
  for (const Operand& operand : operands) {
    if (const Node* node = std::get_if<Node>(&operand.value)) return *node;
  }
  throw InternalError("a node gives the numbers beside it their dtype");
}

Node folded(Node node) {
  const Node constant = foldConstants(node);
  return constant ? constant : node;
}

/// By halves, which may overlap. LLVM makes one test of that, and a jump for each lane of a plain chain.
Node anyLane(Node condition) {
  while (condition.dtype().lanes > 2) {
    const int lanes = condition.dtype().lanes;
    const int count = (lanes + 1) / 2;
    const auto half = [&](int first) {
      std::vector<Node> parts;
      for (int i = 0; i < count; ++i) parts.push_back(lane(condition, first + i));
      return condition.graph().make(Op::Vectorize, kBool.withLanes(count), parts);
    };
    condition = half(0) | half(lanes - count);
  }
  return condition.dtype().isVector() ? lane(condition, 0) | lane(condition, 1) : condition;
}

}  // namespace

Node like(Node model, Operand operand) {
  if (const Node* node = std::get_if<Node>(&operand.value)) return *node;
  if (const double* real = std::get_if<double>(&operand.value))
    return model.graph().real(model.dtype(), *real);
  return model.graph().integer(model.dtype(), std::get<int64_t>(operand.value));
}

Node make(Op op, std::initializer_list<Operand> operands) {
  const Node model = firstNode(operands);
  std::array<Node, 4> sources;
  std::ranges::transform(operands, sources.begin(), [&](Operand operand) { return like(model, operand); });
  return folded(apply(op, Nodes(sources.data(), operands.size())));
}

Node select(Node condition, Operand a, Operand b) {
  const Node model = firstNode({a, b});
  if (condition.is(Op::Const)) return like(model, condition.integer() != 0 ? a : b);
  return apply(Op::Where, {condition, like(model, a), like(model, b)});
}

Node operator+(Operand a, Operand b) { return make(Op::Add, {a, b}); }
Node operator-(Operand a, Operand b) { return make(Op::Sub, {a, b}); }
Node operator*(Operand a, Operand b) { return make(Op::Mul, {a, b}); }
Node operator/(Operand a, Operand b) { return make(Op::FDiv, {a, b}); }
Node operator&(Operand a, Operand b) { return make(Op::And, {a, b}); }
Node operator|(Operand a, Operand b) { return make(Op::Or, {a, b}); }
Node operator^(Operand a, Operand b) { return make(Op::Xor, {a, b}); }
Node operator<<(Operand a, Operand b) { return make(Op::Shl, {a, b}); }
Node operator>>(Operand a, Operand b) { return make(Op::Shr, {a, b}); }
Node operator<(Operand a, Operand b) { return make(Op::Lt, {a, b}); }
Node operator<=(Operand a, Operand b) { return make(Op::Le, {a, b}); }
Node operator-(Node x) { return make(Op::Neg, {x}); }
Node operator~(Node x) { return make(Op::Not, {x}); }

Node equal(Operand a, Operand b) { return make(Op::Eq, {a, b}); }
Node differ(Operand a, Operand b) { return make(Op::Ne, {a, b}); }
Node abs(Node x) { return make(Op::Abs, {x}); }
Node min(Operand a, Operand b) { return make(Op::Min, {a, b}); }
Node max(Operand a, Operand b) { return make(Op::Max, {a, b}); }

Node asUnsigned(Node x) { return folded(bitcast(x, bitsOf(x.dtype()).scalar)); }

Node asSigned(Node x) {
  const int doublings = std::countr_zero(static_cast<unsigned>(x.dtype().bytes()));
  return folded(bitcast(x, static_cast<Scalar>(static_cast<int>(Scalar::I8) + doublings)));
}

Node bitsLike(Node model, Node bits) { return folded(bitcast(bits, model.dtype().scalar)); }

Node flipSign(Node x, Node sign) {
  const uint64_t signBit = uint64_t{1} << (x.dtype().bits() - 1);
  return bitsLike(x, asSigned(x) ^ (asSigned(sign) & signBit));
}

Node rarely(std::string_view name, Node isRare, Node a, Node b,
            const std::function<Node(Node, Node)>& longPath, Node ordinary) {
  // A branch holds only what depends on its one value, so both arguments are made to depend on the mask.
  const auto body = [&](Node mask) {
    return select(mask, longPath(select(mask, a, 1), select(mask, b, 1)), ordinary);
  };
  return branch(name, anyLane(isRare), isRare, body, ordinary);
}

Node rarely(std::string_view name, Node isRare, Node x, const std::function<Node(Node)>& longPath,
            Node ordinary) {
  const auto body = [&](Node inside) {
    return x.dtype().isVector() ? select(isRare, longPath(inside), ordinary) : longPath(inside);
  };
  return branch(name, anyLane(isRare), x, body, ordinary);
}

}  // namespace ks::formula
