#include "formats/tflite/operation.hpp"

// A complex tensor has a last axis of 2.

namespace junco::formats::tflite {
namespace {

Results rfft2d(const Operation& op) {
  const Term lengths = op[1].reshape({2});
  const Term height = lengths.slice(0, 0, 1);
  const Term rows = op[0].unsqueeze({-1}).then(Dft{.one_sided = true}, {lengths.slice(0, 1)});
  if (height.known() == Ints{1} && op[0].extent(-2).known() == Ints{1}) return {rows};
  return {rows.then(Dft{.axis = -3}, {height})};
}

Term real_or_imaginary(const Term& x, int part) {
  check(x.extent(-1).known().value_or(Ints{2}) == Ints{2}, "expected complex numbers, but found {}",
        x.type());
  return x.slice(-1, part, part + 1).squeeze({-1});
}

template <int part>
Results complex_part(const Operation& op) {
  return {real_or_imaginary(op[0], part)};
}

// The squares of float32 numbers cannot overflow a float64.
Results complex_abs(const Operation& op) {
  const Term x = op[0].cast(DType::f64);
  const Term squares = x * x;
  return {(real_or_imaginary(squares, 0) + real_or_imaginary(squares, 1))
              .then(UnaryKind::sqrt)
              .cast(op[0].dtype())};
}

using enum schema::Builtin;

constexpr Converter signal_table[] = {
    {RFFT2D, rfft2d, 2},
    {REAL, complex_part<0>},
    {IMAG, complex_part<1>},
    {COMPLEX_ABS, complex_abs},
};

}  // namespace

std::span<const Converter> signal_converters() { return signal_table; }

}  // namespace junco::formats::tflite
