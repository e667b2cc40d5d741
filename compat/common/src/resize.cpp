#include "common/src/resize.hpp"

#include <algorithm>
#include <cmath>

#include "common/src/any_quantization.hpp"
#include "junco/function.hpp"

namespace junco::compat {
namespace {

/// Output `i` lies at `(i + 0.5 * is_centred) * from / to`, and takes the input that is nearest if
/// `rounds`, or else the one before.
struct NearestAxis {
  NearestAxis(std::int64_t inputs, std::int64_t outputs, Coordinates coordinates)
      : rounds(coordinates == Coordinates::align_corners),
        is_centred(coordinates == Coordinates::pixel_centre),
        from(rounds && outputs > 1 ? inputs - 1 : inputs),
        to(rounds && outputs > 1 ? outputs - 1 : outputs) {}

  std::int64_t exact_index(std::int64_t i) const {
    return ((2 * i + (is_centred ? 1 : 0)) * from + (rounds ? to : 0)) / (2 * to);
  }

  std::int64_t float_index(std::int64_t i) const {
    const float ratio = static_cast<float>(from) / static_cast<float>(to);
    const float position = (static_cast<float>(i) + (is_centred ? 0.5F : 0)) * ratio;
    return static_cast<std::int64_t>(std::floor(position + (rounds ? 0.5F : 0)));
  }

  bool rounds;
  bool is_centred;
  std::int64_t from;
  std::int64_t to;
};

/// The input for each output, or nothing if they are those that Resize takes.
Ints inexact_indices(std::int64_t inputs, std::int64_t outputs, Coordinates coordinates) {
  constexpr std::int64_t longest_table = 1 << 20;  // so that a damaged file cannot fill the memory
  if (outputs > longest_table) return {};
  const NearestAxis axis(inputs, outputs, coordinates);
  Ints indices;
  bool differs = false;
  for (std::int64_t i = 0; i < outputs; ++i) {
    indices.push_back(std::min(axis.float_index(i), inputs - 1));
    differs = differs || indices.back() != axis.exact_index(i);
  }
  return differs ? indices : Ints();
}

}  // namespace

Term resized(const Term& x, const Resize& op) {
  if (op.interpolation != Interpolation::nearest) return x.then(op);
  result_types(op, {storable(x.type())});  // checks the axes and the sizes
  Resize rest = op;
  rest.axes = rest.sizes = {};
  Term y = x;
  for (std::size_t i = 0; i < op.axes.size(); ++i) {
    const Ints indices = inexact_indices(x.known_extent(op.axes[i]), op.sizes[i], op.coordinates);
    if (indices.empty()) {
      rest.axes.push_back(op.axes[i]);
      rest.sizes.push_back(op.sizes[i]);
    } else {
      y = y.then(Gather{op.axes[i]}, {Term::list(x.emitter(), indices)});
    }
  }
  return rest.axes.empty() ? y : y.then(rest);
}

}  // namespace junco::compat
