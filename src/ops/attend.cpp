#include "ops/attend.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/budget.hpp"
#include "core/math.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

constexpr double no_score = -std::numeric_limits<double>::infinity();

/// An operand that is left out may have any shape.
Shape shape_of_rank(Operands in, std::size_t operand, std::string_view role, int rank) {
  const Shape shape =
      assume_rank(has(in, operand) ? in[operand].type->shape : unknown_shape(-1), rank);
  check(shape.rank() == rank, "{} must have rank {}, not shape {}", role, rank, shape);
  return shape;
}

void check_plain(Operands in, std::size_t operand, std::string_view role, DType dtype) {
  if (!has(in, operand)) return;
  const Encoding encoding = in[operand].type->encoding();
  check(encoding == Encoding{dtype}, "{} must be {}, not {}", role, dtype, encoding);
}

Shape shape_of_cache(Operands in, std::size_t operand, std::string_view role) {
  const TensorType& type = *in[operand].type;
  check(!type.quantization &&
            (is_8_bit(type.dtype) || (is_float(type.dtype) && type.dtype != DType::f64)),
        "{} must be plain bytes, or floats of up to 32 bits, not {}", role, type.encoding());
  Shape shape = shape_of_rank(in, operand, role, 4);
  shape[3] = numbers_in_row(type.dtype, shape[3]);
  return shape;
}

bool may_broadcast(std::int64_t extent, std::int64_t to) {
  return extent == 1 || may_match(extent, to);
}

/// The numbers that keys or values stand for.
std::vector<float> load_cache(const Tensor& cache) {
  if (cache.dtype() != DType::u8) return load<float>(cache);
  Temporaries::count(2 * cache.elements() * sizeof(float));
  std::vector<float> numbers;
  for (const int byte : cache.values<std::uint8_t>()) {
    numbers.insert(numbers.end(),
                   {static_cast<float>(byte % 16 - 8), static_cast<float>((byte >> 4) - 8)});
  }
  return numbers;
}

/// The row of the bias for a query of the shape [B, H, S].
const float* bias_row(const Tensor& bias, std::initializer_list<std::int64_t> query) {
  std::int64_t row = 0;
  for (int axis = 0; const std::int64_t index : query) {
    const std::int64_t extent = bias.shape()[axis++];
    row = row * extent + (extent == 1 ? 0 : index);
  }
  return bias.values<float>().data() + row * bias.shape()[3];
}

/// Turns scores into weights. The sink is one more score, whose weight goes to no value.
void weigh_scores(std::vector<double>& scores, double sink) {
  double peak = sink;
  for (const double score : scores) peak = greater(peak, score);
  if (peak == no_score) return scores.assign(scores.size(), 0);
  double total = math::exp(sink - peak);
  for (double& score : scores) total += score = math::exp(score - peak);
  for (double& score : scores) score /= total;
}

}  // namespace

PerSequence PerSequence::of(Tensors in, std::size_t operand) {
  if (!has(in, operand)) return {};
  return {in[operand].values<std::int64_t>().data(), in[operand].elements() == 1};
}

KeyRange visible_keys(const Attend& op, std::int64_t length, std::int64_t start, std::int64_t row) {
  constexpr std::int64_t far = std::int64_t{1} << 60;
  const std::int64_t position = std::clamp(start, -far, far) + row;
  const auto within = [&](std::int64_t key) { return std::clamp<std::int64_t>(key, 0, length); };
  return {op.before < 0 ? 0 : within(position - std::min(op.before, far)),
          op.after < 0 ? length : within(position + std::min(op.after, far) + 1)};
}

float scale_of(const Attend& op, std::int64_t depth) {
  return op.scale != 0 ? op.scale : static_cast<float>(1 / std::sqrt(static_cast<double>(depth)));
}

void check_lengths(PerSequence lengths, std::int64_t batch, std::int64_t columns,
                   std::int64_t keys) {
  for (std::int64_t sequence = 0; sequence < batch; ++sequence) {
    const std::int64_t length = lengths.at(sequence, keys);
    check(length >= 0 && length <= keys, "sequence {} has a length of {}, but there are {} keys",
          sequence, length, keys);
    check(length <= columns, "sequence {} has a length of {}, but the bias has {} columns",
          sequence, length, columns);
  }
}

namespace rules {

template <>
Types infer(const Attend& op, Operands in) {
  using namespace attend_operand;
  check_operands(in, {"query", "keys", "values"}, {"lengths", "starts", "bias", "sinks"});
  check(std::isfinite(op.scale), "scale must be finite, not {}", op.scale);
  check(std::isfinite(op.soft_cap) && op.soft_cap >= 0, "soft_cap must be 0 or positive, not {}",
        op.soft_cap);
  check(op.before >= -1 && op.after >= -1, "before and after must be -1 or more, not {} and {}",
        op.before, op.after);
  check_plain(in, query, "query", DType::f32);
  check_plain(in, lengths, "lengths", DType::i64);
  check_plain(in, starts, "starts", DType::i64);
  check_plain(in, bias, "bias", DType::f32);
  check_plain(in, sinks, "sinks", DType::f32);

  const Shape q = shape_of_rank(in, query, "query", 4);
  const Shape k = shape_of_cache(in, keys, "keys");
  const Shape v = shape_of_cache(in, values, "values");
  check(may_match(k[0], v[0]) && may_match(k[1], v[1]) && may_match(k[2], v[2]),
        "keys of {} do not match values of {}", k, v);
  const bool has_groups = k[1] != 0 && (!is_known(q[1]) || !is_known(k[1]) || q[1] % k[1] == 0);
  check(may_match(q[0], k[0]) && may_match(q[3], k[3]) && has_groups,
        "a query of {} does not match keys of {}", q, k);
  check(q[3] != 0, "a query of {} has no depth", q);
  for (const auto& [list, role] : {std::pair{lengths, "lengths"}, {starts, "starts"}}) {
    const std::int64_t count = shape_of_rank(in, list, role, 1)[0];
    check(may_broadcast(count, q[0]), "there are {} {} for {} sequences", count, role, q[0]);
  }
  const Shape b = shape_of_rank(in, bias, "bias", 4);
  check(may_broadcast(b[0], q[0]) && may_broadcast(b[1], q[1]) && may_broadcast(b[2], q[2]),
        "a bias of {} does not match a query of {}", b, q);
  const std::int64_t count = shape_of_rank(in, sinks, "sinks", 1)[0];
  check(may_match(count, q[1]), "there are {} sinks for {} heads", count, q[1]);
  return {{DType::f32, {q[0], q[2], q[1], v[3]}}};
}

template <>
void reference(const Attend& op, Tensors in, Tensors out) {
  namespace operand = attend_operand;
  const Shape& q = in[operand::query].shape();
  const auto [batch, heads, rows, depth] = std::array{q[0], q[1], q[2], q[3]};
  const std::int64_t groups = in[operand::keys].shape()[1];
  const std::int64_t capacity = in[operand::keys].shape()[2];
  const std::int64_t width = out[0].shape()[3];
  const auto lengths = PerSequence::of(in, operand::lengths);
  const auto starts = PerSequence::of(in, operand::starts);
  const bool has_bias = has(in, operand::bias);
  check_lengths(lengths, batch, has_bias ? in[operand::bias].shape()[3] : capacity, capacity);

  const std::span<const float> query = in[operand::query].values<float>();
  const std::vector<float> keys = load_cache(in[operand::keys]);
  const std::vector<float> values = load_cache(in[operand::values]);
  Temporaries::count(out[0].elements() * sizeof(double));
  std::vector<double> sums(out[0].elements());
  for (std::int64_t i = 0; i < batch * heads * rows; ++i) {
    const auto [sequence, head, row] = std::array{i / rows / heads, i / rows % heads, i % rows};
    const std::int64_t length = lengths.at(sequence, capacity);
    const auto [first, end] = visible_keys(op, length, starts.at(sequence, length - rows), row);
    const std::int64_t cache = (sequence * groups + head / (heads / groups)) * capacity;
    spend((end - first + 1) * (depth + width));
    std::vector<double> scores;
    for (std::int64_t key = first; key < end; ++key) {
      double score = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        score += double{query[i * depth + k]} * keys[(cache + key) * depth + k];
      }
      score *= scale_of(op, depth);
      if (op.soft_cap > 0) score = op.soft_cap * math::tanh(score / op.soft_cap);
      if (has_bias) score += bias_row(in[operand::bias], {sequence, head, row})[key];
      scores.push_back(score);
    }
    weigh_scores(scores,
                 has(in, operand::sinks) ? in[operand::sinks].values<float>()[head] : no_score);
    double* const result = &sums[((sequence * rows + row) * heads + head) * width];
    for (std::int64_t key = first; key < end; ++key) {
      for (std::int64_t k = 0; k < width; ++k) {
        result[k] += scores[key - first] * values[(cache + key) * width + k];
      }
    }
  }
  store(sums, out[0]);
}

}  // namespace rules
}  // namespace junco::ops
