#include "eval/tape/accesses.h"

#include <algorithm>
#include <ranges>

#include "ir/build.h"

namespace ks::eval {
namespace {

/// `lt(cast(index, u64), cast(length, u64))`: how a loop-level kernel keeps an index from data in range.
bool isBoundsCheck(Node condition) {
  const auto isUnsignedIndex = [](Node x) {
    return x.is(Op::Cast) && x.dtype() == kU64 && x[0].dtype() == kIndex;
  };
  return condition.is(Op::Lt) && std::ranges::all_of(condition.sources(), isUnsignedIndex);
}

/// Moves the bounds checks that end a chain of `and` into `checks`. Returns the rest of it, or none.
Node peelBoundsChecks(Node chain, std::vector<Node>& checks) {
  for (; chain.is(Op::And) && isBoundsCheck(chain[1]); chain = chain[0]) checks.push_back(chain[1]);
  if (!isBoundsCheck(chain)) return chain;
  checks.push_back(chain);
  return {};
}

Op opOf(Update update) {
  constexpr std::array kOps{Op::Add, Op::Max, Op::Min, Op::And, Op::Or, Op::Xor};
  return kOps.at(static_cast<size_t>(update));
}

}  // namespace

void Accesses::definePointer(Node pointer) { pointers_.emplace(pointer, addressOf(pointer, pointer[0])); }

Value Accesses::transfer(Node node) {
  watchBoundsChecks(node, gateOf(node));
  const bool loads = node.is(Op::Load);
  const Value value = loads ? code_.reserveFor(node) : code_.of(node[2]);
  std::optional<Value> otherwise;
  if (loads) otherwise = node.size() > 3 ? code_.of(node[3]) : code_.constant(0, value.type, value.lanes);

  const Nodes bases = node[0].is(Op::PointerCat) ? node[0].sources() : node.sources().first(1);
  const int share = value.lanes / static_cast<int>(bases.size());
  for (int first = 0; const Node base : bases) {
    const auto shareOf = [&](Value whole) { return whole.part(first, share); };
    emit(node, addressOf(node, base), shareOf(value), otherwise.transform(shareOf));
    first += share;
  }
  return value;
}

/// Lane by lane, since several may name one element.
Value Accesses::atomic(Node node) {
  watchBoundsChecks(node, gateOf(node));
  const Address all = addressOf(node, node[0]);
  const Value old = code_.reserveFor(node);
  const Value zero = code_.constant(0, old.type);
  for (int lane = 0; lane < old.lanes; ++lane) {
    const Value offset = all.offset.lanes > 1
                             ? all.offset.part(lane)
                             : code_.apply(Op::Add, {all.offset, code_.integer(lane, Scalar::Index)});
    const Address address{all.memory, offset, all.gate.lanes > 1 ? all.gate.part(lane) : all.gate};
    emit(node, address, old.part(lane), zero);
    emit(node, address, updated(node, old.part(lane), lane), std::nullopt);
  }
  return old;
}

Value Accesses::updated(Node atomic, Value old, int lane) {
  const Value value = code_.of(atomic[2]).part(lane);
  if (atomic.is(Op::CompareSwap)) {
    return code_.apply(Op::Where, {code_.apply(Op::Eq, {old, code_.of(atomic[3]).part(lane)}), value, old});
  }
  return atomic.update() == Update::Exchange ? value : code_.apply(opOf(atomic.update()), {old, value});
}

Accesses::Address Accesses::addressOf(Node node, Node base) {
  const Value offset = code_.asIndex(node[1]);
  const Value gate = gateOf(node) ? code_.of(gateOf(node)) : code_.constant(1, Scalar::Bool);
  if (!base.is(Op::Pointer)) return {code_.of(base).place, offset, gate};
  const Address start = pointers_.at(base);
  return {start.memory, code_.apply(Op::Add, {code_.splat(start.offset, offset.lanes), offset}),
          code_.apply(Op::And, {code_.splat(start.gate, gate.lanes), gate})};
}

/// A load has an `otherwise`, and a store has none.
void Accesses::emit(Node node, const Address& address, Value value, std::optional<Value> otherwise) {
  code_.emit(instruction::Access{node, address.memory, value.place, address.offset.place, address.gate.place,
                                 otherwise.value_or(value).place, value.lanes, value.width(), !otherwise,
                                 address.offset.lanes > 1, address.gate.lanes > 1});
}

/// A gate is the conditions that lead to the access, if there are any, and then its bounds checks.
void Accesses::watchBoundsChecks(Node node, Node gate) {
  if (!gate || gate.dtype().isVector()) return;
  std::vector<Node> checks;
  Node path = peelBoundsChecks(gate, checks);
  if (path == gate && gate.is(Op::And)) path = peelBoundsChecks(gate[1], checks) ? gate : gate[0];
  if (path == gate) return;
  const Value reached = path ? code_.of(path) : code_.constant(1, Scalar::Bool);
  for (const Node check : checks | std::views::reverse)
    code_.emit(instruction::Guard{node, reached.place, code_.of(check[0]).place, code_.of(check[1]).place});
}

}  // namespace ks::eval
