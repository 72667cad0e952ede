#include "device/llvm/addresses.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ks {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Loop;
using llvm::Value;

/// Bounds the work on a sum that shares its parts, whose tree may be exponentially large.
constexpr int kMostParts = 64;
/// A pointer with such steps takes 2^40 iterations to come round to the same address.
constexpr int64_t kLongestCountedStep = 1 << 24;

/// A multiple of an integer that is sign-extended to 64 bits. Factors wrap, as addresses do.
using Term = std::pair<Value*, uint64_t>;
using Terms = std::vector<Term>;

/// Whether `value` is this operation, and gives the same if its operands are extended to 64 bits first.
bool isExactly(const Value* value, unsigned opcode) {
  const auto* operation = dyn_cast<llvm::BinaryOperator>(value);
  return operation != nullptr && operation->getOpcode() == opcode &&
         (operation->hasNoSignedWrap() || value->getType()->isIntegerTy(64));
}

Value* operandOf(Value* value, unsigned position) { return cast<Instruction>(value)->getOperand(position); }
Value* unextended(Value* value) { return isa<llvm::SExtInst>(value) ? operandOf(value, 0) : value; }

/// Where what a loop does not change can be computed. None if the loop has several ways in.
Instruction* entranceOf(const Loop& loop) {
  llvm::BasicBlock* before = loop.getLoopPredecessor();
  return before != nullptr ? dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
}

/// What counts a loop's iterations in steps of 1.
struct Counter {
  llvm::PHINode* now;
  Value* first;
  Instruction* next;
};

std::optional<Counter> counterOf(const Loop& loop) {
  llvm::BasicBlock* latch = loop.getLoopLatch();
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (latch == nullptr || phi.getNumIncomingValues() != 2) break;
    Value* next = phi.getIncomingValueForBlock(latch);
    if (!isExactly(next, Instruction::Add) || operandOf(next, 0) != &phi) continue;
    if (const auto* step = dyn_cast<llvm::ConstantInt>(operandOf(next, 1)); step != nullptr && step->isOne())
      return Counter{&phi, phi.getIncomingValueForBlock(loop.getLoopPredecessor()), cast<Instruction>(next)};
  }
  return std::nullopt;
}

/// The test `next < limit` that keeps a loop going, if the counter is good for nothing else.
llvm::ICmpInst* onlyTestOf(const Loop& loop, const Counter& counter) {
  auto* branch = dyn_cast<llvm::BranchInst>(loop.getLoopLatch()->getTerminator());
  if (branch == nullptr || !branch->isConditional() || branch->getSuccessor(0) != loop.getHeader())
    return nullptr;
  auto* test = dyn_cast<llvm::ICmpInst>(branch->getCondition());
  const bool isOnlyUse = test != nullptr && test->hasOneUse() && test->getOperand(0) == counter.next &&
                         counter.now->hasOneUse() && counter.next->hasNUses(2);
  return isOnlyUse && test->getPredicate() == llvm::ICmpInst::ICMP_SLT &&
                 loop.isLoopInvariant(test->getOperand(1))
             ? test
             : nullptr;
}

class Reducer {
 public:
  explicit Reducer(llvm::Function& function)
      : dominators_(function), loops_(dominators_), builder_(function.getContext()) {
    for (llvm::BasicBlock& block : function) {
      for (Instruction& instruction : block) {
        auto* old = dyn_cast<llvm::GetElementPtrInst>(&instruction);
        if (old != nullptr && isSimple(*old)) addresses_.push_back({old, loops_.getLoopFor(&block)});
      }
    }
  }

  void run() {
    for (Address& address : addresses_) sortTerms(address);
    llvm::SmallVector<llvm::WeakTrackingVH> unused;
    for (const Address& address : addresses_) {
      address.old->replaceAllUsesWith(rebuild(address));
      unused.emplace_back(address.old);
    }
    llvm::RecursivelyDeleteTriviallyDeadInstructions(unused);
    for (const Walker& walker : walkers_) countWith(walker);
  }

 private:
  /// start + counter * step + rest + constant, in bytes. `loop` changes neither `start` nor `step`.
  struct Address {
    llvm::GetElementPtrInst* old;
    Loop* loop;
    Value* start = nullptr;
    Value* step = nullptr;
    Terms rest;
    uint64_t constant = 0;
  };

  /// A pointer or an offset that goes on by `step` bytes in each iteration.
  struct Walker {
    Loop* loop;
    Value* step;
    Value* first;
    Value* next;
  };

  /// One offset into a parameter, a table or the stack, in loops that each have one way in.
  [[nodiscard]] bool isSimple(const llvm::GetElementPtrInst& old) const {
    const Value* base = old.getPointerOperand();
    if (old.getNumIndices() != 1 || !old.getType()->isPointerTy() || old.getAddressSpace() != 0 ||
        old.hasAllConstantIndices() || old.getOperand(1)->getType()->getIntegerBitWidth() > 64 ||
        old.getSourceElementType()->isScalableTy() || loops_.getLoopFor(old.getParent()) == nullptr) {
      return false;
    }
    for (const Loop* loop = loops_.getLoopFor(old.getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      if (entranceOf(*loop) == nullptr || !loop->isLoopInvariant(base)) return false;
    }
    return !isa<Instruction>(base) || isa<llvm::AllocaInst>(base);
  }

  /// Takes the offset apart, into `rest` and `constant`.
  void readOffset(Address& address) {
    const llvm::GetElementPtrInst& old = *address.old;
    Terms parts{{old.getOperand(1), old.getDataLayout().getTypeAllocSize(old.getSourceElementType())}};
    std::map<size_t, Term> terms;
    for (int visited = 0; !parts.empty(); ++visited) {
      Value* part = unextended(parts.back().first);
      const uint64_t factor = parts.back().second;
      parts.pop_back();
      const auto is = [&](unsigned opcode) { return visited < kMostParts && isExactly(part, opcode); };
      if (const auto* constant = dyn_cast<llvm::ConstantInt>(part)) {
        address.constant += factor * constant->getSExtValue();
      } else if (is(Instruction::Add) || is(Instruction::Sub)) {
        parts.emplace_back(operandOf(part, 1), is(Instruction::Add) ? factor : -factor);
        parts.emplace_back(operandOf(part, 0), factor);
      } else if (is(Instruction::Mul) && isa<llvm::ConstantInt>(operandOf(part, 1))) {
        parts.emplace_back(operandOf(part, 0),
                           factor * cast<llvm::ConstantInt>(operandOf(part, 1))->getSExtValue());
      } else {
        const size_t rank = ranks_.try_emplace(part, ranks_.size()).first->second;
        terms.try_emplace(rank, part, 0).first->second.second += factor;
      }
    }
    for (const auto& [rank, term] : terms) address.rest.push_back(term);
  }

  void sortTerms(Address& address) {
    readOffset(address);
    std::vector<const Loop*> nest;
    for (const Loop* loop = address.loop; loop != nullptr; loop = loop->getParentLoop()) nest.push_back(loop);
    address.start = address.old->getPointerOperand();
    for (const Loop* loop : llvm::reverse(nest)) {
      const auto changing = std::ranges::stable_partition(
          address.rest, [&](const Term& term) { return loop->isLoopInvariant(term.first); });
      address.start = hoist(*loop, address.start, {address.rest.begin(), changing.begin()});
      address.rest.erase(address.rest.begin(), changing.begin());
    }
    const std::optional<Counter> counter = counterOf(*address.loop);
    if (!counter || !address.loop->isInnermost()) return;
    Terms step;
    std::erase_if(address.rest, [&](const Term& term) {
      Value* growth = growthOf(term.first, *address.loop, *counter);
      if (growth != nullptr) step.emplace_back(growth, term.second);
      return growth != nullptr;
    });
    if (step.empty()) return;
    address.step = hoist(*address.loop, nullptr, step);
    starts_[{address.loop, address.step}].insert(address.start);
  }

  /// What `value` grows by in each iteration, if it is the counter or a multiple of that.
  Value* growthOf(Value* value, const Loop& loop, const Counter& counter) {
    if (value == counter.now) return builder_.getInt64(1);
    for (const unsigned side : {0, 1}) {
      if (isExactly(value, Instruction::Mul) && unextended(operandOf(value, side)) == counter.now &&
          loop.isLoopInvariant(operandOf(value, 1 - side))) {
        return operandOf(value, 1 - side);
      }
    }
    return nullptr;
  }

  Value* extended(Value* integer) { return builder_.CreateSExt(integer, builder_.getInt64Ty()); }

  /// `start` is a pointer, an offset or none.
  Value* advance(Value* start, Value* bytes) {
    if (start == nullptr) return bytes;
    if (const auto* constant = dyn_cast<llvm::ConstantInt>(bytes); constant != nullptr && constant->isZero())
      return start;
    return start->getType()->isPointerTy() ? builder_.CreatePtrAdd(start, bytes)
                                           : builder_.CreateAdd(start, bytes);
  }

  Value* advance(Value* start, const Terms& terms) {
    Value* bytes = nullptr;
    for (const auto& [value, factor] : terms) {
      bytes = advance(bytes, factor == 1 ? extended(value)
                                         : builder_.CreateMul(extended(value), builder_.getInt64(factor)));
    }
    return bytes != nullptr ? advance(start, bytes) : start;
  }

  Value* hoist(const Loop& loop, Value* start, const Terms& terms) {
    if (terms.empty()) return start;
    Value*& sum = hoisted_[{&loop, start, terms}];
    builder_.SetInsertPoint(entranceOf(loop));
    if (sum == nullptr) sum = advance(start, terms);
    return sum;
  }

  /// `start + counter * step`, kept from one iteration to the next.
  Value* walk(Loop& loop, Value* start, Value* step) {
    llvm::PHINode*& now = walks_[{&loop, start, step}];
    if (now != nullptr) return now;
    builder_.SetInsertPoint(entranceOf(loop));
    Value* first = advance(start, builder_.CreateMul(extended(counterOf(loop).value().first), step));
    builder_.SetInsertPoint(loop.getHeader()->getFirstNonPHIIt());
    now = builder_.CreatePHI(first->getType(), 2);
    builder_.SetInsertPoint(loop.getLoopLatch()->getTerminator());
    walkers_.push_back({&loop, step, first, advance(now, step)});
    now->addIncoming(first, loop.getLoopPredecessor());
    now->addIncoming(walkers_.back().next, loop.getLoopLatch());
    return now;
  }

  Value* rebuild(const Address& address) {
    Value* pointer = address.start;
    Terms rest = address.rest;
    // Pointers that go in step share one offset, which an access adds for nothing.
    if (address.step != nullptr && starts_.at({address.loop, address.step}).size() > 1) {
      rest.emplace_back(walk(*address.loop, nullptr, address.step), 1);
    } else if (address.step != nullptr) {
      pointer = walk(*address.loop, pointer, address.step);
    }
    builder_.SetInsertPoint(address.old);
    return advance(advance(pointer, rest), builder_.getInt64(address.constant));
  }

  /// Lets a walker end its loop, which then needs no counter.
  void countWith(const Walker& walker) {
    const auto* step = dyn_cast<llvm::ConstantInt>(walker.step);
    if (step == nullptr || step->isZero() || step->getValue().abs().ugt(kLongestCountedStep)) return;
    const std::optional<Counter> counter = counterOf(*walker.loop);
    llvm::ICmpInst* test = counter ? onlyTestOf(*walker.loop, *counter) : nullptr;
    if (test == nullptr) return;
    // The test is at the bottom, so the loop runs at least once whatever its limit.
    builder_.SetInsertPoint(entranceOf(*walker.loop));
    Value* first = extended(counter->first);
    Value* limit = extended(test->getOperand(1));
    Value* count = builder_.CreateSelect(builder_.CreateICmpSLT(first, limit),
                                         builder_.CreateSub(limit, first), builder_.getInt64(1));
    Value* end = advance(walker.first, builder_.CreateMul(count, walker.step));
    builder_.SetInsertPoint(walker.loop->getLoopLatch()->getTerminator());
    test->replaceAllUsesWith(builder_.CreateICmpNE(walker.next, end));
    test->eraseFromParent();
    llvm::RecursivelyDeleteDeadPHINode(counter->now);
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::IRBuilder<> builder_;
  std::vector<Address> addresses_;
  std::vector<Walker> walkers_;
  std::map<Value*, size_t>
      ranks_;  ///< Puts terms in an order that does not depend on where they lie in memory.
  std::map<std::tuple<const Loop*, Value*, Terms>, Value*> hoisted_;
  std::map<std::pair<const Loop*, Value*>, std::set<Value*>> starts_;  ///< For each loop and step.
  std::map<std::tuple<const Loop*, Value*, Value*>, llvm::PHINode*> walks_;
};

}  // namespace

void reduceAddresses(llvm::Function& function) {
  if (!function.isDeclaration()) Reducer(function).run();
}

}  // namespace ks
