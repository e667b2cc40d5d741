#include <algorithm>
#include <cmath>
#include <limits>

#include "inspect/bounds.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

// Operators in which each element depends on a whole row.

namespace junco::inspect {
namespace {

/// `log(sum(exp(x + direction * errors)))`, of a row that is not empty.
double log_total(std::span<const double> x, std::span<const double> errors, double direction) {
  std::vector<double> moved(x.size());
  for (std::size_t k = 0; k < x.size(); ++k) moved[k] = x[k] + direction * errors[k];
  const double largest = std::ranges::max(moved);
  double total = 0;
  for (const double value : moved) total += std::exp(value - largest);
  return largest + std::log(total);
}

/// An element is greatest when it rises and the row's total falls.
Bounds bound_softmax_row(std::span<const double> x, std::span<const double> errors, bool is_log,
                         double tolerance) {
  const double total = log_total(x, errors, 0);
  if (!std::isfinite(total)) return Bounds(x.size());
  const double shift = std::max(log_total(x, errors, 1) - total, total - log_total(x, errors, -1));
  Bounds bounds(x.size());
  for (std::size_t k = 0; k < x.size(); ++k) {
    if (!std::isfinite(x[k])) continue;
    const double logarithm = x[k] - total;
    const double error = errors[k] + shift;
    if (is_log) {
      bounds[k] = error + tolerance * (1 - logarithm);
    } else {
      const double y = std::exp(logarithm);
      bounds[k] = std::min(std::exp(logarithm + error) - y, 1.0) + tolerance * y + least_normal;
    }
  }
  return bounds;
}

template <class Function>
double mean_of(std::size_t count, const Function& function) {
  double sum = 0;
  for (std::size_t k = 0; k < count; ++k) sum += function(k);
  return sum / static_cast<double>(count);
}

/// Of a row before its scale and its bias: the magnitudes, and their errors.
void bound_normalized_row(const Normalize& normalize, double tolerance, std::span<double> x,
                          std::span<double> errors) {
  const std::size_t count = x.size();
  if (normalize.centred) {
    const double mean = mean_of(count, [&](std::size_t k) { return x[k]; });
    // A few roundings only, or an offset that the whole row shares would excuse any result.
    const double of_mean = mean_of(count, [&](std::size_t k) {
      return errors[k] + tolerance * (std::abs(x[k] - mean) + std::abs(x[k]) / 16);
    });
    for (std::size_t k = 0; k < count; ++k) x[k] -= mean, errors[k] += of_mean;
  }
  const auto squares = [&](std::span<const double> row) {
    return mean_of(count, [&](std::size_t k) { return row[k] * row[k]; });
  };
  const double deviation = std::sqrt(squares(x) + normalize.epsilon);
  const double of_deviation = std::sqrt(squares(errors));
  const double least =
      std::max(deviation - of_deviation, std::sqrt(std::max<double>(normalize.epsilon, 0)));
  for (std::size_t k = 0; k < count; ++k) {
    x[k] = std::abs(x[k]) / deviation;
    errors[k] = (errors[k] + x[k] * of_deviation) / least + tolerance * x[k];
  }
}

}  // namespace

Bounds bound_floats(const Softmax& softmax, const Evaluation& node) {
  const Shape& shape = node.result.shape();
  const ops::Lines lines = ops::lines_along(shape, ops::resolve_axis(softmax.axis, shape.rank()));
  const std::vector<double> x = ops::load<double>(node.operands[0]);
  Bounds bounds = ops::load<double>(node.terms(0, 0));
  std::vector<double> row(lines.length);
  std::vector<double> errors(lines.length);
  for (const std::int64_t start : lines.starts) {
    for (std::int64_t k = 0; k < lines.length; ++k) {
      row[k] = softmax.beta * x[start + k * lines.stride];
      errors[k] = std::abs(softmax.beta) * bounds[start + k * lines.stride];
    }
    const bool is_bounded = std::ranges::all_of(errors, [](double e) { return std::isfinite(e); });
    const Bounds of_row = is_bounded ? bound_softmax_row(row, errors, softmax.log, node.tolerance)
                                     : Bounds(row.size(), INFINITY);
    for (std::int64_t k = 0; k < lines.length; ++k) bounds[start + k * lines.stride] = of_row[k];
  }
  return bounds;
}

Bounds bound_floats(const Normalize& normalize, const Evaluation& node) {
  const Shape& shape = node.result.shape();
  const int axis = ops::resolve_axis(normalize.axis, shape.rank());
  const std::int64_t length = ops::extents_between(shape, axis, shape.rank()).elements();
  std::vector<double> sizes = ops::load<double>(node.operands[0]);
  Bounds bounds = ops::load<double>(node.terms(0, 0));
  for (std::int64_t start = 0; start < shape.elements(); start += length) {
    bound_normalized_row(normalize, node.tolerance, std::span(sizes).subspan(start, length),
                         std::span(bounds).subspan(start, length));
  }
  const auto spread = [&](std::size_t operand, double part, double otherwise) {
    std::vector<double> each(bounds.size(), otherwise);
    if (!node.has(operand)) return each;
    const Tensor terms = node.terms(operand, part);
    std::ranges::transform(ops::broadcast_offsets(terms.shape(), shape), each.begin(),
                           [&](std::int64_t offset) { return terms.values<double>()[offset]; });
    return each;
  };
  const std::vector<double> scales = spread(1, 1, 1);
  const std::vector<double> of_scales = spread(1, 0, 0);
  const std::vector<double> of_biases = spread(2, node.tolerance, 0);
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    // A row that holds an infinity or a NaN has no result to round.
    bounds[i] = std::isfinite(sizes[i])
                    ? bounds[i] * scales[i] + sizes[i] * of_scales[i] + of_biases[i]
                    : 0;
  }
  return bounds;
}

/// The state mixes all of a sequence's features and steps, so its largest value stands for their
/// terms. Other sequences do not count.
Bounds bound_floats(const Recurrent&, const Evaluation& node) {
  if (!node.are_exact()) return node.unbounded();
  const Shape& shape = node.result.shape();
  const std::int64_t width = shape[shape.rank() - 1];
  const std::int64_t batch = shape[shape.rank() - 2];
  Bounds bounds = magnitudes_of(node.result);
  std::vector<double> largest(batch, 1);  // a gate's terms
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    largest[i / width % batch] = std::max(largest[i / width % batch], bounds[i]);
  }
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    bounds[i] = node.tolerance * largest[i / width % batch];
  }
  return bounds;
}

}  // namespace junco::inspect
