// The right value of each transcendental function, from the C library in a wider type, and errors against it.
#pragma once

#include <span>

#include "ir/array.h"
#include "ir/op.h"

namespace ks::test {

enum class Symmetry : uint8_t { None, Odd, Even };

struct Function {
  Op op;
  long double (*exact)(long double, long double);  ///< A function of one argument ignores the second.
  double (*inDouble)(double) = nullptr;            ///< For the functions of one argument.
  Symmetry symmetry = Symmetry::None;
  bool isMonotonic = true;  ///< On either side of 0.
};

std::span<const Function> transcendentals();

/// The largest error seen, and its arguments.
struct Worst {
  double ulps = 0;
  double a = 0;
  double b = 0;

  auto operator<=>(const Worst&) const = default;
};

/// In units of the last place of `exact`, or of `least` if that is larger. It is infinite unless a NaN, an
/// infinity, an exact zero and the sign are right.
double ulps(DType dtype, double got, long double exact, double least = 0);

/// It leaves out the samples with an argument or an exact result between 0 and `tiny`.
Worst worstOf(const Function& function, const std::vector<Array>& inputs, const Array& results,
              double tiny = 0);

}  // namespace ks::test
