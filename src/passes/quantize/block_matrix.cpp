#include "passes/quantize/block_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/budget.hpp"
#include "core/packed_numbers.hpp"
#include "core/tensor.hpp"
#include "core/weights.hpp"
#include "ops/support/elements.hpp"

namespace junco::passes {
namespace {

/// Where the numbers of a matrix lie among a constant's.
struct NumberPlaces {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t row_stride;
  std::int64_t depth_stride;
};

/// Works in squares, so that a transposition stays in the cache.
template <int bits>
void pack_in_rows(const std::uint8_t* from, const NumberPlaces places, std::uint8_t* to) {
  constexpr std::int64_t per_byte = 8 / bits;
  constexpr std::int64_t side = 64;
  const std::int64_t bytes = ceil_div(places.depth, per_byte);
  for (std::int64_t top = 0; top < places.rows; top += side) {
    spend(side * places.depth);
    const std::int64_t bottom = std::min(top + side, places.rows);
    for (std::int64_t byte = 0; byte < bytes; ++byte) {
      const std::int64_t count = std::min(per_byte, places.depth - byte * per_byte);
      for (std::int64_t row = top; row < bottom; ++row) {
        const std::int64_t first = row * places.row_stride + byte * per_byte * places.depth_stride;
        int packed = 0;
        for (std::int64_t i = 0; i < per_byte; ++i) {
          if (i < count)
            packed |= packed_number(from, bits, first + i * places.depth_stride) << i * bits;
        }
        to[row * bytes + byte] = static_cast<std::uint8_t>(packed);
      }
    }
  }
}

Tensor weights_in_rows(const Dequantized& matrix, const PackedNumbers& numbers) {
  const NumberPlaces places{matrix.shape[0], matrix.shape[1], matrix.numbers.steps[0].stride,
                            matrix.numbers.steps[1].stride};
  const TensorType type{matrix.numbers.elements.dtype(),
                        {places.rows, ceil_div(places.depth, 8 / numbers.bits)}};
  const bool is_in_order =
      places.depth_stride == 1 && (places.rows == 1 || places.row_stride == places.depth);
  if (is_in_order && places.depth % (8 / numbers.bits) == 0) {
    return numbers.bytes.reinterpret(type);
  }
  const auto write = [numbers, places](void* to) {
    const auto pack = numbers.bits == 8   ? pack_in_rows<8>
                      : numbers.bits == 4 ? pack_in_rows<4>
                                          : pack_in_rows<2>;
    pack(static_cast<const std::uint8_t*>(Weights::fetched(numbers.bytes).data()), places,
         static_cast<std::uint8_t*>(to));
  };
  const std::string method = fmt::format("rows {} {} {} {}", numbers.bits, places.depth,
                                         places.row_stride, places.depth_stride);
  return Weights::made_by(type, {numbers.bytes, method, write});
}

/// The parameter of each block, in its own dtype.
Tensor by_blocks(const Spread& spread, const Shape& matrix, std::int64_t block, EqualRows equal) {
  if (!spread.elements) return {};
  const AxisStep down = spread.steps[0];
  const AxisStep along = spread.steps[1];
  const bool keeps_one = equal == EqualRows::keep_one && down.stride == 0;
  const std::int64_t rows = keeps_one ? 1 : matrix[0];
  Ints places(ceil_div(matrix[1], block));
  const std::int64_t blocks = std::ssize(places);
  bool is_in_order = spread.elements.elements() == rows * blocks &&
                     (rows == 1 || (down.block == 1 && down.stride == blocks));
  for (std::int64_t i = 0; i < blocks; ++i) {
    places[i] = i * block / along.block * along.stride;
    is_in_order = is_in_order && places[i] == i;
  }
  const TensorType type{spread.elements.dtype(), keeps_one ? Shape{blocks} : Shape{rows, blocks}};
  if (is_in_order) return spread.elements.reinterpret(type);

  const auto write = [source = spread.elements, places, rows, down](void* to) {
    spend(rows * std::ssize(places));
    const Tensor elements = Weights::fetched(source);
    visit_dtype(source.dtype(), [&]<class T>(T) {
      auto* next = static_cast<T*>(to);
      for (std::int64_t row = 0; row < rows; ++row) {
        const T* first = elements.values<T>().data() + row / down.block * down.stride;
        for (const std::int64_t place : places) *next++ = first[place];
      }
    });
  };
  const std::string method = fmt::format("blocks {} {} {} {} {} {}", type, block, down.stride,
                                         down.block, along.stride, along.block);
  return Weights::made_by(type, {spread.elements, method, write});
}

Tensor as_floats(const Tensor& parameters) {
  if (!parameters || is_float(parameters.dtype())) return parameters;
  return Tensor::of<float>(parameters.shape(), ops::load<float>(parameters));
}

/// A parameter with one value everywhere.
template <class T>
Spread uniform_spread(T value) {
  return {Tensor::of<T>({}, {value}), {{}, {}}};
}

}  // namespace

std::int64_t block_length_of(const Dequantized& matrix) {
  std::int64_t block = 0;
  for (const Spread* spread : {&matrix.zero_points, &matrix.scales, &matrix.offsets}) {
    if (!spread->elements) continue;
    const AxisStep& along = spread->steps[1];
    if (along.stride != 0 && along.block < matrix.shape[1]) block = std::gcd(block, along.block);
  }
  return block > 0 ? block : matrix.shape[1];
}

std::optional<BlockMatrix> to_block_matrix(const Dequantized& matrix, EqualRows equal_rows) {
  const PackedNumbers numbers = packed_form_of(matrix.numbers.elements);
  BlockMatrix result{matrix.shape[1], numbers.bits, block_length_of(matrix), {}};
  const auto blocked = [&](const Spread& spread) {
    return by_blocks(spread, matrix.shape, result.block, equal_rows);
  };

  const DType dtype = matrix.numbers.elements.dtype();
  Spread zeros = matrix.zero_points.elements ? matrix.zero_points : uniform_spread(0.F);
  const std::vector<float> given = ops::load<float>(Weights::fetched(zeros.elements));
  const auto middle = static_cast<float>(dtype == DType::i8 ? 0 : 1 << (numbers.bits - 1));
  if (!matrix.levels && std::ranges::count(given, middle) != std::ssize(given)) {
    const float lowest = dtype == DType::i8 ? -128 : 0;
    const auto fits = [&](float z) {
      return z == std::rint(z) && z >= lowest && z <= lowest + 255;
    };
    if (!std::ranges::all_of(given, fits)) return {};
    if (zeros.elements.dtype() != dtype) {
      zeros.elements = uninitialized_tensor({dtype, {std::ssize(given)}});
      ops::store(given, zeros.elements);
    }
    result.zero_points = blocked(zeros);
  }
  result.scales = as_floats(blocked(matrix.scales.elements ? matrix.scales : uniform_spread(1.F)));
  result.offsets = as_floats(blocked(matrix.offsets));
  result.levels = matrix.levels;
  result.weights = weights_in_rows(matrix, numbers);
  return result;
}

}  // namespace junco::passes
