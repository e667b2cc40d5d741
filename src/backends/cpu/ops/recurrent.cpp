#include "ops/recurrent.hpp"

#include <cmath>
#include <numeric>

#include "backends/cpu/elementwise/float_function.hpp"
#include "backends/cpu/ops/sequences.hpp"
#include "backends/cpu/product/dense_layer.hpp"

// Two steps: one product of the input weights with all of time, and then the recurrence, whose
// tasks each take some of the batch's sequences from start to end.

namespace junco::backends::cpu {
namespace {

namespace place = ops::recurrent;

void bound_all(float* values, std::int64_t count, float bound) {
  if (bound == 0) return;
  for (std::int64_t i = 0; i < count; ++i) values[i] = place::bounded(values[i], bound);
}

/// Empty if the operand is left out.
std::vector<float> floats_of(const Site& site, std::size_t index) {
  if (site.constant(index) == nullptr) return {};
  const std::span<const float> values = site.constant(index)->values<float>();
  return {values.begin(), values.end()};
}

/// Normalization comes before the biases, so the products must then leave those out.
const Tensor* product_bias(const Site& site, std::size_t index) {
  return site.constant(place::norm_scales) ? nullptr : site.constant(index);
}

class Recurrence {
 public:
  Recurrence(const Recurrent& op, const Site& site, Lowering& lowering)
      : op_(op),
        steps_(site.output().shape[0]),
        batch_(site.output().shape[1]),
        outputs_(site.output().shape[2]),
        width_(site.input(place::hidden_weights).shape[0]),
        units_(width_ / place::gates_of(op.cell)),
        gate_(op.gate, lowering),
        candidate_(op.candidate, lowering),
        cell_output_(op.cell_output, lowering),
        gates_(has_plain_gates(op, site) ? lowering.find<kernels::GatesArgs>(
                                               op.cell == Cell::gru ? "gru" : "lstm", DType::f32)
                                         : kernels::Kernel<kernels::GatesArgs>()),
        peepholes_(floats_of(site, place::peepholes)),
        norm_scales_(floats_of(site, place::norm_scales)),
        norm_bias_(norm_scales_.size()),
        projects_(site.constant(place::projection) != nullptr) {
    const Tensor& weights = *site.constant(place::hidden_weights);
    const Tensor* bias = product_bias(site, place::hidden_bias);
    const bool resets_first = op.cell == Cell::gru && !op.reset_after;
    hidden_ = DenseLayer(weights, bias, 0, resets_first ? 2 * units_ : width_, lowering);
    if (resets_first) second_ = DenseLayer(weights, bias, 2 * units_, units_, lowering);
    if (projects_) {
      second_ = DenseLayer(*site.constant(place::projection), site.constant(place::projection_bias),
                           0, outputs_, lowering);
    }
    for (const std::size_t index : {place::input_bias, place::hidden_bias}) {
      if (norm_bias_.empty() || !site.constant(index)) continue;
      std::ranges::transform(norm_bias_, floats_of(site, index), norm_bias_.begin(), std::plus());
    }
    split_ = split_work(batch_, static_cast<double>(steps_) * hidden_.cycles_per_row(),
                        lowering.threads());
  }

  /// `products` is the input's part of each sum.
  void emit(ir::ValueId products, Lowering& lowering) && {
    const Site site = lowering.site();
    const std::vector<const kernels::Entry*> kernels = {
        hidden_.kernel(), gates_ ? gates_.entry : candidate_.kernel.entry};
    const Split split = split_;
    Step step{
        .inputs = {products, site.id(place::lengths), site.id(place::hidden), site.id(place::cell)},
        .outputs = site.node.outputs,
        .scratch_bytes = split.items_per_task * width_ * sizeof(float),
        .effort = {.products = steps_ * batch_ * width_ * outputs_}};
    step.run = std::move(*this);
    lowering.emit(std::move(step), split, kernels);
  }

  void operator()(const Task& task) const {
    const std::int64_t first = split_.begin(task.index);
    const std::int64_t count = split_.end(task.index) - first;
    Rows rows{.count = count, .sums = reinterpret_cast<float*>(task.scratch)};
    if (const auto* lengths = task.input<std::int32_t>(1)) {
      // Every task checks them all, so that none writes if one is wrong.
      for (std::int64_t n = 0; n < batch_; ++n) place::check_length(lengths[n], steps_);
      rows.lengths = lengths + first;
    }
    const auto start_state = [&](std::size_t index, std::int64_t size) {
      float* state = task.output<float>(index) + first * size;
      const auto* given = task.input<float>(index + 1);
      given ? std::copy_n(given + first * size, count * size, state)
            : std::fill_n(state, count * size, 0.0F);
      return state;
    };
    rows.hidden = start_state(1, outputs_);
    if (op_.cell == Cell::lstm) rows.cell = start_state(2, units_);

    for (std::int64_t turn = 0; turn < steps_; ++turn) {
      rows.time = op_.reverse ? steps_ - 1 - turn : turn;
      rows.products = task.input<float>(0) + (rows.time * batch_ + first) * width_;
      rows.y = task.output<float>() + (rows.time * batch_ + first) * outputs_;
      advance(rows);
      for (std::int64_t n = 0; n < count; ++n) {
        float* y = rows.y + n * outputs_;
        rows.is_live(n) ? std::copy_n(y, outputs_, rows.hidden + n * outputs_)
                        : std::fill_n(y, outputs_, 0.0F);
      }
    }
  }

 private:
  /// A task's sequences at one time.
  struct Rows {
    std::int64_t count;
    float* sums;
    const std::int32_t* lengths = nullptr;
    float* hidden = nullptr;
    float* cell = nullptr;
    std::int64_t time = 0;
    const float* products = nullptr;
    float* y = nullptr;

    bool is_live(std::int64_t n) const { return lengths == nullptr || time < lengths[n]; }
  };

  /// Writes `y`, and the cell.
  void advance(const Rows& rows) const {
    const bool adds_later = op_.cell == Cell::gru && op_.reset_after;
    hidden_({rows.count, rows.hidden, outputs_, rows.sums, width_,
             adds_later ? nullptr : rows.products});
    if (gates_) {
      return gates_({rows.count, units_, rows.sums, rows.products,
                     op_.cell == Cell::gru ? rows.hidden : rows.cell, rows.y, rows.lengths,
                     rows.time});
    }
    if (op_.cell == Cell::gru) return gru(rows);
    if (op_.cell == Cell::lstm) return lstm(rows);
    bound_all(rows.sums, rows.count * width_, op_.clip);
    candidate_(rows.sums, rows.y, rows.count * width_);
  }

  void apply(const FloatFunction& function, float* sums, std::int64_t count) const {
    bound_all(sums, count, op_.clip);
    function(sums, sums, count);
  }

  void gru(const Rows& rows) const {
    for (std::int64_t n = 0; n < rows.count; ++n) {
      float* sums = rows.sums + n * width_;
      float* reset = sums + units_;
      float* next = reset + units_;
      const float* products = rows.products + n * width_;
      if (op_.reset_after) std::transform(sums, next, products, sums, std::plus());
      apply(gate_, sums, 2 * units_);
      if (op_.reset_after) {
        products += 2 * units_;
        for (std::int64_t i = 0; i < units_; ++i) next[i] = products[i] + reset[i] * next[i];
      } else {
        std::transform(reset, next, rows.hidden + n * units_, reset, std::multiplies());
      }
    }
    if (!op_.reset_after) {
      second_({rows.count, rows.sums + units_, width_, rows.sums + 2 * units_, width_,
               rows.products + 2 * units_});
    }
    for (std::int64_t n = 0; n < rows.count; ++n) {
      const float* update = rows.sums + n * width_;
      const float* hidden = rows.hidden + n * units_;
      float* next = rows.sums + n * width_ + 2 * units_;
      float* y = rows.y + n * units_;
      apply(candidate_, next, units_);
      for (std::int64_t i = 0; i < units_; ++i) {
        y[i] = (1 - update[i]) * next[i] + update[i] * hidden[i];
      }
    }
  }

  void normalize(float* sums, std::int64_t first) const {
    const auto count = static_cast<double>(units_);
    const double mean = std::accumulate(sums, sums + units_, 0.0) / count;
    double squares = 0;
    for (std::int64_t i = 0; i < units_; ++i) squares += (sums[i] - mean) * (sums[i] - mean);
    const double factor = 1 / std::sqrt(squares / count + place::norm_epsilon);
    for (std::int64_t i = 0; i < units_; ++i) {
      const auto normal = static_cast<float>((sums[i] - mean) * factor);
      sums[i] = normal * norm_scales_[first + i] + norm_bias_[first + i];
    }
  }

  /// Turns one gate's sums into its values. The candidate is the one with no `cell` to look at.
  const float* lstm_gate(float* all, std::int64_t gate, const float* cell) const {
    const std::int64_t first = gate * units_;
    float* sums = all + first;
    if (cell && !peepholes_.empty()) {
      for (std::int64_t i = 0; i < units_; ++i) sums[i] += peepholes_[first + i] * cell[i];
    }
    if (!norm_scales_.empty()) normalize(sums, first);
    apply(cell ? gate_ : candidate_, sums, units_);
    return sums;
  }

  void lstm(const Rows& rows) const {
    for (std::int64_t n = 0; n < rows.count; ++n) {
      if (!rows.is_live(n)) continue;
      float* sums = rows.sums + n * width_;
      float* cell = rows.cell + n * units_;
      const float* input = lstm_gate(sums, 0, cell);
      const float* candidate = lstm_gate(sums, 3, nullptr);
      float* forget = sums + 2 * units_;
      if (op_.coupled) {
        for (std::int64_t i = 0; i < units_; ++i) forget[i] = 1 - input[i];
      } else {
        lstm_gate(sums, 2, cell);
      }
      for (std::int64_t i = 0; i < units_; ++i) {
        cell[i] = forget[i] * cell[i] + input[i] * candidate[i];
      }
      bound_all(cell, units_, op_.cell_clip);
      const float* output = lstm_gate(sums, 1, cell);
      float* y = projects_ ? sums : rows.y + n * units_;
      cell_output_(cell, y, units_);
      std::transform(y, y + units_, output, y, std::multiplies());
    }
    if (!projects_) return;
    second_({rows.count, rows.sums, width_, rows.y, outputs_});
    bound_all(rows.y, rows.count * outputs_, op_.projection_clip);
  }

  Recurrent op_;
  std::int64_t steps_;
  std::int64_t batch_;
  std::int64_t outputs_;
  std::int64_t width_;  ///< the units of all gates
  std::int64_t units_;
  FloatFunction gate_;
  FloatFunction candidate_;
  FloatFunction cell_output_;
  kernels::Kernel<kernels::GatesArgs> gates_;  ///< null unless the gates are plain
  std::vector<float> peepholes_;
  std::vector<float> norm_scales_;
  std::vector<float> norm_bias_;
  bool projects_;
  DenseLayer hidden_;
  DenseLayer second_;  ///< an LSTM's projection, or the candidate of a GRU that resets first
  Split split_;
};

}  // namespace

template <>
bool supports(const Recurrent&, const Site& site) {
  for (std::size_t i = place::input_weights; i < site.node.inputs.size(); ++i) {
    const bool may_vary = i == place::lengths || i == place::hidden || i == place::cell;
    if (site.id(i) == ir::no_value) continue;
    if (site.input(i).shape.elements() == 0 || !(may_vary || site.constant(i))) return false;
    if (i == place::lengths && site.input(i).dtype != DType::i32) return false;
  }
  return site.output().dtype == DType::f32 && site.output().shape.elements() > 0;
}

template <>
void lower(const Recurrent& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Tensor weights = *site.constant(place::input_weights);
  const DenseLayer layer(weights, product_bias(site, place::input_bias), 0, weights.shape()[0],
                         lowering);
  const ir::ValueId products = layer.lower(site.id(place::x), lowering);
  if (lower_sequences(op, products, lowering)) return;
  Recurrence(op, site, lowering).emit(products, lowering);
}

}  // namespace junco::backends::cpu
