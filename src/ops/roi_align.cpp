#include <algorithm>
#include <array>
#include <cmath>

#include "core/budget.hpp"
#include "ops/resize.hpp"
#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

// Along one side of a cell. They bound the work that a wild box can cause.
constexpr std::int64_t most_fixed_samples = 1 << 10;
constexpr std::int64_t most_samples = 1 << 20;

/// One side of a cell.
struct Side {
  /// The two elements around each sample. Those more than a pixel outside are zero, and left out.
  std::vector<std::array<Weight, 2>> inside;
  std::int64_t samples;
};

std::vector<Side> sides_of(const RoiAlign& op, double from, double to, std::int64_t cells,
                           std::int64_t extent) {
  const double start = from * op.box_scale - (op.half_pixel ? 0.5 : 0);
  double length = (to - from) * op.box_scale;
  if (!op.half_pixel) length = std::max(length, 1.0);
  const double size = length / static_cast<double>(cells);
  check(std::isfinite(start) && std::abs(size) <= most_samples, "a box cannot run from {} to {}",
        from, to);
  // In float32, a cell that is meant to be whole stays so.
  const auto adaptive = static_cast<std::int64_t>(std::ceil(static_cast<float>(size)));
  const std::int64_t samples = op.samples > 0 ? op.samples : std::max<std::int64_t>(adaptive, 0);
  const auto last = static_cast<double>(extent - 1);

  std::vector<Side> sides(cells, {{}, samples});
  for (std::int64_t i = 0; i < cells * samples; ++i) {
    spend(1);
    const double place =
        start + (static_cast<double>(i) + 0.5) * size / static_cast<double>(samples);
    if (place < -1 || place > last + 1) continue;
    const double held = std::clamp(place, 0.0, last);
    const auto low = static_cast<std::int64_t>(held);
    const double fraction = held - std::floor(held);
    sides[i / samples].inside.push_back(
        {Weight{low, 1 - fraction}, Weight{std::min(low + 1, extent - 1), fraction}});
  }
  return sides;
}

/// Writes the channels of one cell. A maximum is over the weighted corners of the samples.
void pool_cell(PoolKind kind, const double* image, const Shape& shape, const Side& y, const Side& x,
               std::span<double> cell) {
  const std::int64_t count = y.samples * x.samples;
  const bool is_max = kind == PoolKind::max;
  const bool has_zeros = count == 0 || std::ssize(y.inside) * std::ssize(x.inside) < count;
  std::ranges::fill(cell, is_max && !has_zeros ? -HUGE_VAL : 0);
  for (const auto& rows : y.inside) {
    spend(4 * std::ssize(x.inside) * std::ssize(cell));
    for (const auto& columns : x.inside) {
      for (int corner = 0; corner < 4; ++corner) {
        const Weight& row = rows[corner / 2];
        const Weight& column = columns[corner % 2];
        const double* pixel = image + (row.index * shape[2] + column.index) * shape[3];
        for (std::size_t i = 0; i < cell.size(); ++i) {
          const double part = row.weight * column.weight * pixel[i];
          cell[i] = is_max ? greater(cell[i], part) : cell[i] + part;
        }
      }
    }
  }
  if (is_max || count == 0) return;
  for (double& sum : cell) sum /= static_cast<double>(count);
}

}  // namespace

template <>
Types infer(const RoiAlign& op, Operands in) {
  check_operands(in, {"input", "boxes", "images"});
  check_numbers("input", in[0].type->encoding(), {Numbers::floats});
  check_numbers("boxes", in[1].type->encoding(), {Numbers::floats});
  check_numbers("images", in[2].type->encoding(), {Numbers::integers});
  if (op.sizes.size() != 2 || std::ranges::min(op.sizes) < 1) {
    fail("sizes must be a height and a width, not {}", list_text(op.sizes));
  }
  check(op.samples >= 0 && op.samples <= most_fixed_samples, "samples must be from 0 to {}, not {}",
        most_fixed_samples, op.samples);
  const Shape x = assume_rank(in[0].type->shape, 4);
  const Shape boxes = assume_rank(in[1].type->shape, 2);
  const Shape images = assume_rank(in[2].type->shape, 1);
  check(x.rank() == 4 && x[1] != 0 && x[2] != 0,
        "input must be [batch, height, width, channels], with pixels, not {}", x);
  check(boxes.rank() == 2 && may_match(boxes[1], 4), "boxes must be [count,4], not {}", boxes);
  check(images.rank() == 1 && may_match(images[0], boxes[0]), "images are {}, but boxes are {}",
        images, boxes);
  return {{in[0].type->dtype, {merge(boxes[0], images[0]), op.sizes[0], op.sizes[1], x[3]}}};
}

template <>
void reference(const RoiAlign& op, Tensors in, Tensors out) {
  const Shape& shape = in[0].shape();
  const std::vector<double> x = load<double>(in[0]);
  const std::vector<double> boxes = load<double>(in[1]);
  const Ints images = load<std::int64_t>(in[2]);
  std::vector<double> cells(out[0].elements());
  std::span<double> rest = cells;
  for (std::size_t i = 0; i < images.size(); ++i) {
    check(images[i] >= 0 && images[i] < shape[0], "box {} names image {}, and there are {}", i,
          images[i], shape[0]);
    const double* image = &x[images[i] * (std::ssize(x) / shape[0])];
    const double* box = &boxes[4 * i];
    const std::vector<Side> columns = sides_of(op, box[0], box[2], op.sizes[1], shape[2]);
    for (const Side& row : sides_of(op, box[1], box[3], op.sizes[0], shape[1])) {
      for (const Side& column : columns) {
        pool_cell(op.kind, image, shape, row, column, rest.first(shape[3]));
        rest = rest.subspan(shape[3]);
      }
    }
  }
  store(cells, out[0]);
}

}  // namespace junco::ops::rules
