/// Operators that let a formula of nodes read as it would on paper.
#pragma once

#include <concepts>
#include <functional>
#include <variant>

#include "ir/build.h"

namespace ks::formula {

/// A node, or a number that takes the dtype of the nodes beside it.
struct Operand {
  Operand(Node node) : value(node) {}
  Operand(double number) : value(number) {}
  Operand(std::integral auto number) : value(static_cast<int64_t>(number)) {}

  std::variant<Node, double, int64_t> value;
};

/// An elementwise op on operands of one dtype, at least one of them a node. Constants are folded.
Node make(Op op, std::initializer_list<Operand> operands);
/// The operand as a node with the dtype of `model`.
Node like(Node model, Operand operand);
/// `where`. One of the choices is a node.
Node select(Node condition, Operand a, Operand b);

Node operator+(Operand a, Operand b);
Node operator-(Operand a, Operand b);
Node operator*(Operand a, Operand b);
Node operator/(Operand a, Operand b);  ///< Of floats.
Node operator&(Operand a, Operand b);
Node operator|(Operand a, Operand b);
Node operator^(Operand a, Operand b);
Node operator<<(Operand a, Operand b);
Node operator>>(Operand a, Operand b);
Node operator<(Operand a, Operand b);
Node operator<=(Operand a, Operand b);
Node operator-(Node x);
Node operator~(Node x);

Node equal(Operand a, Operand b);
Node differ(Operand a, Operand b);
Node abs(Node x);
Node min(Operand a, Operand b);
Node max(Operand a, Operand b);

/// The same bits as an integer without a sign, or with one.
Node asUnsigned(Node x);
Node asSigned(Node x);
/// The same bits in the dtype of `model`.
Node bitsLike(Node model, Node bits);
/// `x`, negated where the float `sign` has its sign bit set.
Node flipSign(Node x, Node sign);

/// `longPath(a, b)` in the lanes where `isRare` holds, and `ordinary` in the others. What the long path makes
/// of its arguments stands behind a branch, which is taken if any lane needs it.
Node rarely(std::string_view name, Node isRare, Node a, Node b,
            const std::function<Node(Node, Node)>& longPath, Node ordinary);
Node rarely(std::string_view name, Node isRare, Node x, const std::function<Node(Node)>& longPath,
            Node ordinary);

}  // namespace ks::formula
