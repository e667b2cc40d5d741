#include "ops/recurrent.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/budget.hpp"
#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

namespace place = recurrent;
using recurrent::bounded;

/// What the operands have told of the extents so far.
struct Extents {
  std::int64_t steps = Shape::unknown;
  std::int64_t batch = Shape::unknown;
  std::int64_t inputs = Shape::unknown;
  std::int64_t units = Shape::unknown;
  std::int64_t outputs = Shape::unknown;
};

/// An axis that is `factor` times as long as `extent`.
struct Axis {
  std::int64_t& extent;
  std::int64_t factor = 1;
};

void learn(Operands in, std::size_t index, std::string_view role,
           std::initializer_list<Axis> axes) {
  if (!has(in, index)) return;
  const TensorType& type = *in[index].type;
  if (index == place::lengths) {
    check_numbers(role, type.encoding(), {Numbers::integers});
  } else {
    check(type.encoding() == in[0].type->encoding(), "{} must be {} like the input, not {}", role,
          in[0].type->dtype, type.encoding());
  }
  const Shape shape = assume_rank(type.shape, std::ssize(axes));
  check(shape.rank() == std::ssize(axes), "{} must have rank {}, not shape {}", role, axes.size(),
        shape);
  int axis = 0;
  for (const auto& [extent, factor] : axes) {
    if (is_known(shape[axis])) {
      extent = merge(extent, shape[axis] / factor);
      check(shape[axis] == checked_multiply(extent, factor),
            "axis {} of the {} must have extent {}, not {}", axis, role, extent * factor,
            shape[axis]);
    }
    ++axis;
  }
}

Extents extents_of(const Recurrent& op, Operands in) {
  const std::int64_t gates = recurrent::gates_of(op.cell);
  Extents all;
  auto& [steps, batch, inputs, units, projected] = all;
  std::int64_t& outputs = has(in, place::projection) ? projected : units;
  learn(in, place::x, "input", {{steps}, {batch}, {inputs}});
  learn(in, place::hidden_weights, "hidden weights", {{units, gates}, {outputs}});
  learn(in, place::input_weights, "input weights", {{units, gates}, {inputs}});
  learn(in, place::input_bias, "input bias", {{units, gates}});
  learn(in, place::hidden_bias, "hidden bias", {{units, gates}});
  learn(in, place::lengths, "lengths", {{batch}});
  learn(in, place::hidden, "hidden state", {{batch}, {outputs}});
  learn(in, place::cell, "cell state", {{batch}, {units}});
  learn(in, place::peepholes, "peepholes", {{units, 3}});
  learn(in, place::projection, "projection", {{outputs}, {units}});
  learn(in, place::projection_bias, "projection bias", {{outputs}});
  learn(in, place::norm_scales, "norm scales", {{units, gates}});
  projected = outputs;
  return all;
}

using Reals = std::vector<double>;

Reals load_or_zeros(Tensors in, std::size_t index, std::int64_t count) {
  return has(in, index) ? load<double>(in[index]) : Reals(count);
}

double dot(const double* a, const double* b, std::int64_t count) {
  spend(count + 1);
  return std::inner_product(a, a + count, b, 0.0);
}

/// Takes one sequence through one step.
class Stepper {
 public:
  Stepper(const Recurrent& op, Tensors in, const Extents& extents)
      : op_(op), in_(in), size_(extents) {
    const std::int64_t most = recurrent::gates_of(op.cell) * size_.units + size_.outputs;
    for (std::size_t i = place::input_weights; i < place::operand_count; ++i) {
      values_[i] = load_or_zeros(in, i, most);
    }
  }

  void step(const double* x, double* hidden, double* cell) const {
    const Reals next = op_.cell == Cell::lstm  ? lstm(x, hidden, cell)
                       : op_.cell == Cell::gru ? gru(x, hidden)
                                               : apply(op_.candidate, sums(0, x, hidden));
    std::ranges::copy(next, hidden);
  }

 private:
  double from_input(std::int64_t row, const double* x) const {
    return dot(values_[place::input_weights].data() + row * size_.inputs, x, size_.inputs);
  }

  double from_hidden(std::int64_t row, const double* hidden) const {
    return dot(values_[place::hidden_weights].data() + row * size_.outputs, hidden, size_.outputs);
  }

  /// One gate's argument. With `cell`, it looks through its peephole.
  Reals sums(std::int64_t gate, const double* x, const double* hidden,
             const double* cell = nullptr) const {
    const std::int64_t first = gate * size_.units;
    Reals sums(size_.units);
    for (std::int64_t i = 0; i < size_.units; ++i) {
      sums[i] = from_input(first + i, x) + from_hidden(first + i, hidden);
      if (cell && has(in_, place::peepholes)) {
        sums[i] += values_[place::peepholes][first + i] * cell[i];
      }
    }
    if (has(in_, place::norm_scales)) normalize(sums, values_[place::norm_scales].data() + first);
    for (std::int64_t i = 0; i < size_.units; ++i) {
      sums[i] += values_[place::input_bias][first + i] + values_[place::hidden_bias][first + i];
    }
    return sums;
  }

  static void normalize(Reals& sums, const double* scales) {
    const auto count = static_cast<double>(sums.size());
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    for (double& sum : sums) sum -= mean;
    const double variance = dot(sums.data(), sums.data(), std::ssize(sums)) / count;
    for (double& sum : sums) sum *= *scales++ / std::sqrt(variance + recurrent::norm_epsilon);
  }

  Reals apply(const Activation& function, Reals sums) const {
    for (double& sum : sums) sum = apply_real(function, bounded<double>(sum, op_.clip));
    return sums;
  }

  Reals gru(const double* x, const double* hidden) const {
    const Reals update = apply(op_.gate, sums(0, x, hidden));
    Reals reset = apply(op_.gate, sums(1, x, hidden));
    Reals next(size_.units);
    if (op_.reset_after) {
      for (std::int64_t i = 0; i < size_.units; ++i) {
        const std::int64_t row = 2 * size_.units + i;
        next[i] = from_input(row, x) + values_[place::input_bias][row] +
                  reset[i] * (from_hidden(row, hidden) + values_[place::hidden_bias][row]);
      }
    } else {
      for (std::int64_t i = 0; i < size_.units; ++i) reset[i] *= hidden[i];
      next = sums(2, x, reset.data());
    }
    next = apply(op_.candidate, next);
    for (std::int64_t i = 0; i < size_.units; ++i) {
      next[i] = (1 - update[i]) * next[i] + update[i] * hidden[i];
    }
    return next;
  }

  Reals lstm(const double* x, const double* hidden, double* cell) const {
    const Reals input = apply(op_.gate, sums(0, x, hidden, cell));
    const Reals forget = apply(op_.gate, sums(2, x, hidden, cell));
    const Reals candidate = apply(op_.candidate, sums(3, x, hidden));
    for (std::int64_t i = 0; i < size_.units; ++i) {
      const double kept = op_.coupled ? 1 - input[i] : forget[i];
      cell[i] = bounded<double>(kept * cell[i] + input[i] * candidate[i], op_.cell_clip);
    }
    Reals next = apply(op_.gate, sums(1, x, hidden, cell));
    for (std::int64_t i = 0; i < size_.units; ++i) next[i] *= apply_real(op_.cell_output, cell[i]);
    return has(in_, place::projection) ? project(next) : next;
  }

  Reals project(const Reals& units) const {
    Reals outputs(size_.outputs);
    for (std::int64_t i = 0; i < size_.outputs; ++i) {
      const double* row = values_[place::projection].data() + i * size_.units;
      const double sum = dot(row, units.data(), size_.units) + values_[place::projection_bias][i];
      outputs[i] = bounded<double>(sum, op_.projection_clip);
    }
    return outputs;
  }

  const Recurrent& op_;
  Tensors in_;
  Extents size_;
  Reals values_[place::operand_count];
};

}  // namespace

template <>
Types infer(const Recurrent& op, Operands in) {
  check_operands(in, {"input", "input weights", "hidden weights"},
                 {"input bias", "hidden bias", "lengths", "hidden state", "cell state", "peepholes",
                  "projection", "projection bias", "norm scales"});
  const Encoding encoding = in[0].type->encoding();
  check_numbers("input", encoding, {Numbers::floats});
  for (std::size_t i = place::cell; i < in.size(); ++i) {
    check(op.cell == Cell::lstm || !has(in, i), "only an LSTM takes operand {}", i);
  }
  check(has(in, place::projection) || !has(in, place::projection_bias),
        "there is a projection bias, but no projection");
  for (const Activation& function : {op.gate, op.candidate, op.cell_output}) {
    check_function(function, encoding);
  }
  for (const float bound : {op.clip, op.cell_clip, op.projection_clip}) {
    check(bound >= 0, "a clip must be 0 or more, not {}", bound);
  }
  const Extents size = extents_of(op, in);
  Types types = {{encoding.dtype, {size.steps, size.batch, size.outputs}},
                 {encoding.dtype, {size.batch, size.outputs}}};
  if (op.cell == Cell::lstm) types.push_back({encoding.dtype, {size.batch, size.units}});
  return types;
}

template <>
void reference(const Recurrent& op, Tensors in, Tensors out) {
  const Extents size = extents_of(op, operands_of(in));
  const auto [steps, batch, inputs, units, outputs] = size;
  const Ints lengths =
      has(in, place::lengths) ? load<std::int64_t>(in[place::lengths]) : Ints(batch, steps);
  for (const std::int64_t length : lengths) recurrent::check_length(length, steps);

  const Stepper stepper(op, in, size);
  const Reals x = load<double>(in[place::x]);
  Reals hidden = load_or_zeros(in, place::hidden, batch * outputs);
  Reals cell = load_or_zeros(in, place::cell, batch * units);
  Reals y(out[0].elements());
  for (std::int64_t n = 0; n < batch; ++n) {
    for (std::int64_t turn = 0; turn < lengths[n]; ++turn) {
      const std::int64_t row = (op.reverse ? lengths[n] - 1 - turn : turn) * batch + n;
      stepper.step(x.data() + row * inputs, hidden.data() + n * outputs, cell.data() + n * units);
      std::copy_n(hidden.data() + n * outputs, outputs, y.data() + row * outputs);
    }
  }
  store(y, out[0]);
  store(hidden, out[1]);
  if (op.cell == Cell::lstm) store(cell, out[2]);
}

}  // namespace junco::ops::rules
