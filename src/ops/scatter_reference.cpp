#include <algorithm>
#include <cstring>
#include <optional>

#include "ops/rules.hpp"
#include "ops/scatter.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/convert.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/quantized.hpp"

namespace junco::ops {
namespace {

/// Empty for an index that is out of range.
std::optional<std::int64_t> resolve(const Scatter& scatter, std::int64_t index,
                                    std::int64_t extent) {
  if (scatter.out_of_range == OutOfRange::wrap) index %= extent;
  const bool is_from_end = scatter.negative_from_end || scatter.out_of_range == OutOfRange::wrap;
  if (index < 0 && is_from_end) index += extent;
  return index >= 0 && index < extent ? std::optional(index) : std::nullopt;
}

std::string position_text(const Shape& shape, std::int64_t offset) {
  const Index index = index_at(shape, offset);
  return list_text(Ints(index.begin(), index.begin() + shape.rank()));
}

/// The 16-bit floats compute in float32, which is wide enough that rounding twice does no harm.
template <class T>
T combined(Combine combine, T element, T update) {
  using Wide = std::conditional_t<is_half<T>, float, T>;
  const auto a = convert<Wide>(element);
  const auto b = convert<Wide>(update);
  switch (combine) {
    case Combine::update: break;
    case Combine::add: return convert<T>(plus(a, b));
    case Combine::subtract: return convert<T>(minus(a, b));
    case Combine::multiply: return convert<T>(times(a, b));
    case Combine::max: return b > a || std::isnan(b) ? update : element;
    case Combine::min: return b < a || std::isnan(b) ? update : element;
  }
  return update;
}

template <class T>
void apply_updates(const Scatter& scatter, const Ints& targets, const T* updates, T* result) {
  for (std::int64_t update = 0; update < scatter.count; ++update) {
    if (targets[update] < 0) continue;
    T* slice = result + targets[update] * scatter.width;
    for (std::int64_t i = 0; i < scatter.width; ++i) {
      slice[i] = combined(scatter.combine, slice[i], updates[update * scatter.width + i]);
    }
  }
}

std::vector<float> dequantized(const Tensor& tensor) {
  const Quantizer quantizer(tensor.type().encoding());
  std::vector<float> reals(tensor.elements());
  std::ranges::transform(load<std::int64_t>(tensor), reals.begin(),
                         [&](std::int64_t stored) { return quantizer.dequantize(stored); });
  return reals;
}

void compute(const Scatter& scatter, Tensors in, const Tensor& y) {
  const Ints targets = targets_of(scatter, in[1]);
  if (y.quantization()) {
    std::vector<float> reals =
        scatter.onto_zeros ? std::vector<float>(y.elements()) : dequantized(in[0]);
    apply_updates(scatter, targets, dequantized(in[2]).data(), reals.data());
    const Quantizer quantizer(y.type().encoding());
    return generate(y, [&](std::int64_t i) { return quantizer.quantize(reals[i]); });
  }
  if (scatter.onto_zeros) {
    std::memset(y.mutable_data(), 0, y.bytes());
  } else {
    copy_bytes(in[0], y);
  }
  visit_dtype(y.dtype(), [&]<class T>(T) {
    apply_updates(scatter, targets, in[2].values<T>().data(), y.mutable_values<T>().data());
  });
}

}  // namespace

void refuse_scatter_index(const Scatter& scatter, const Shape& indices, std::int64_t position,
                          std::int64_t index) {
  const int axis = scatter.first_axis + static_cast<int>(position % scatter.depth);
  fail("indices{} is {}, which is out of range for axis {} of extent {}",
       position_text(indices, position), index, axis, scatter.result[axis]);
}

Ints targets_of(const Scatter& scatter, const Tensor& indices) {
  const Ints given = load<std::int64_t>(indices);
  const Strides strides = strides_of(scatter.result);
  Ints targets(scatter.count);
  for (std::int64_t update = 0; update < scatter.count; ++update) {
    Index corner = index_at(scatter.places, update);
    bool is_skipped = false;
    for (int k = 0; k < scatter.depth; ++k) {
      const int axis = scatter.first_axis + k;
      const std::int64_t position = update * scatter.depth + k;
      const auto index = resolve(scatter, given[position], scatter.result[axis]);
      if (!index && scatter.out_of_range == OutOfRange::refuse) {
        refuse_scatter_index(scatter, indices.shape(), position, given[position]);
      }
      is_skipped |= !index;
      corner[axis] = index.value_or(0);
    }
    targets[update] = is_skipped ? -1 : offset_of(corner, strides) / scatter.width;
  }
  return targets;
}

template <>
void rules::reference(const ScatterNd& op, Tensors in, Tensors out) {
  compute(scatter_of(op, in[1].shape(), out[0].shape()), in, out[0]);
}

template <>
void rules::reference(const ScatterElements& op, Tensors in, Tensors out) {
  compute(scatter_of(op, in[1].shape(), out[0].shape()), in, out[0]);
}

}  // namespace junco::ops
