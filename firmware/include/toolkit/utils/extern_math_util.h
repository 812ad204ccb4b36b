// Integer arithmetic that says whether its result fits.
#pragma once

namespace ge {

template <class A, class B, class Result>
bool AddOverflow(A a, B b, Result& sum) {
  return __builtin_add_overflow(a, b, &sum);
}

template <class A, class B, class Result>
bool MulOverflow(A a, B b, Result& product) {
  return __builtin_mul_overflow(a, b, &product);
}

template <class Target>
struct IntegerChecker {
  template <class T>
  static bool Compat(T value) {
    Target converted;
    return !AddOverflow(value, 0, converted);
  }
};

}  // namespace ge
