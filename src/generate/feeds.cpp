#include "generate/feeds.hpp"

#include <algorithm>
#include <limits>

#include "core/tensor.hpp"
#include "ops/support/elements.hpp"

namespace junco::generate {
namespace {

/// For a batch of one, with `element(i)` at index `i` of the last axis in each of its rows.
template <class Element>
Tensor along_last_axis(TensorType type, std::int64_t length, const Element& element) {
  Shape& shape = type.shape;
  if (!shape.has_rank()) shape = {1, Shape::unknown};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == Shape::unknown) shape[axis] = axis + 1 == shape.rank() ? length : 1;
  }
  const std::int64_t columns = shape.rank() > 0 ? shape[shape.rank() - 1] : 1;
  Tensor tensor = uninitialized_tensor(std::move(type));
  Ints values(tensor.elements());
  for (std::int64_t first = 0; first < tensor.elements(); first += columns) {
    for (std::int64_t i = 0; i < columns; ++i) values[first + i] = element(i);
  }
  ops::store(values, tensor);
  return tensor;
}

Tensor score_mask(const TensorType& type, const Piece& piece) {
  // Finite even once a score is added to it.
  constexpr float hidden = -0.7F * std::numeric_limits<float>::max();
  const std::int64_t keys = type.shape[type.shape.rank() - 1];
  const bool is_boolean = type.dtype == DType::boolean;
  std::vector<float> values(type.shape.elements(), is_boolean ? 0 : hidden);
  for (std::int64_t row = 0; row * keys < std::ssize(values); ++row) {
    const std::int64_t seen = std::min(piece.past + row % piece.rows + 1, keys);
    std::fill_n(values.begin() + row * keys, seen, is_boolean ? 1.0F : 0.0F);
  }
  Tensor mask = uninitialized_tensor(type);
  ops::store(values, mask);
  return mask;
}

}  // namespace

Tensor make_feed(Role role, const TensorType& type, const Piece& piece) {
  const std::int64_t total = piece.past + piece.rows;
  switch (role) {
    case Role::tokens:
      return along_last_axis(type, piece.rows, [&](std::int64_t i) {
        return i < std::ssize(piece.tokens) ? piece.tokens[i] : 0;
      });
    case Role::positions:
      return along_last_axis(type, piece.rows, [&](std::int64_t i) { return piece.past + i; });
    case Role::mask: return make_ones(type, total);
    case Role::score_mask: return score_mask(type, piece);
    default:
      return along_last_axis(
          type, 1, [&](std::int64_t) { return role == Role::past_length ? piece.past : total; });
  }
}

Tensor make_ones(const TensorType& type, std::int64_t length) {
  return along_last_axis(type, length, [&](std::int64_t i) { return i < length ? 1 : 0; });
}

}  // namespace junco::generate
