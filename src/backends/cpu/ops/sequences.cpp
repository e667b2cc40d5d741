#include "backends/cpu/ops/sequences.hpp"

#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"
#include "ops/recurrent.hpp"

namespace junco::backends::cpu {
namespace {

namespace place = ops::recurrent;
using kernels::SequencesArgs;

/// As SequencesArgs describes them.
void pack(const Tensor& weights, const Tensor* bias, std::int64_t lanes, float* packed) {
  const std::int64_t units = weights.shape()[1];
  const std::int64_t gates = weights.shape()[0] / units;
  const float* from = weights.values<float>().data();
  std::fill_n(packed, round_up(units, lanes) * (1 + units) * gates, 0.0F);
  for (std::int64_t row = 0; row < gates * units; ++row, from += units) {
    const std::int64_t unit = row % units;
    float* to = packed + (unit / lanes * (1 + units) * gates + row / units) * lanes + unit % lanes;
    if (bias != nullptr) *to = bias->values<float>()[row];
    for (std::int64_t k = 0; k < units; ++k) to[(1 + k) * gates * lanes] = from[k];
  }
}

/// A task is some sequences. The operands are the products, the lengths, the hidden state and the
/// cell.
struct SequencesStep {
  kernels::Kernel<SequencesArgs> kernel;
  SequencesArgs fixed;
  std::shared_ptr<const PackedWeights> weights;
  Tensor bias;  ///< keeps the address that the cache knows it by from being reused
  Cell cell;
  Split split;

  void operator()(const Task& task) const {
    const std::int64_t first = split.begin(task.index);
    const std::int64_t units = fixed.units;
    const std::int64_t padded = round_up(units, kernel.entry->lanes);
    SequencesArgs args = fixed;
    args.rows = split.end(task.index) - first;
    args.products = task.input<float>(0) + first * place::gates_of(cell) * units;
    args.y = task.output<float>() + first * units;
    args.state = reinterpret_cast<float*>(task.scratch);
    if (const auto* lengths = task.input<std::int32_t>(1)) {
      // Every task checks them all, so that none writes if one is wrong.
      for (std::int64_t n = 0; n < args.batch; ++n) place::check_length(lengths[n], args.steps);
      args.lengths = lengths + first;
    }
    const std::int64_t plane = args.rows * padded;
    const int states = cell == Cell::lstm ? 2 : 1;
    std::fill_n(args.state, states * plane, 0.0F);
    for (int s = 0; s < states; ++s) {
      const auto* given = task.input<float>(2 + s);
      for (std::int64_t n = 0; given != nullptr && n < args.rows; ++n) {
        std::copy_n(given + (first + n) * units, units, args.state + s * plane + n * padded);
      }
    }
    kernel(args);
    for (int s = 0; s < states; ++s) {
      const float* last = args.state + (s == 0 ? args.steps % 2 * 2 : 1) * plane;
      for (std::int64_t n = 0; n < args.rows; ++n) {
        std::copy_n(last + n * padded, units, task.output<float>(1 + s) + (first + n) * units);
      }
    }
  }
};

}  // namespace

bool has_plain_gates(const Recurrent& op, const Site& site) {
  if (op.gate.kind != UnaryKind::sigmoid || op.candidate.kind != UnaryKind::tanh) return false;
  if (op.cell != Cell::lstm) return op.cell == Cell::gru && op.reset_after && op.clip == 0;
  const auto lacks = [&](std::size_t index) { return site.id(index) == ir::no_value; };
  return op.cell_output.kind == UnaryKind::tanh && op.clip == 0 && op.cell_clip == 0 &&
         !op.coupled && lacks(place::peepholes) && lacks(place::projection) &&
         lacks(place::norm_scales);
}

bool lower_sequences(const Recurrent& op, ir::ValueId products, Lowering& lowering) {
  const Site site = lowering.site();
  if (!has_plain_gates(op, site)) return false;
  const Shape& shape = site.output().shape;
  const std::int64_t units = shape[2];
  // Lanes beyond the units only add latency, but below 8 there is no multiply-add.
  const auto kernel = lowering.find<SequencesArgs>(op.cell == Cell::gru ? "gru" : "lstm",
                                                   DType::f32, units <= 8 ? 8 : INT64_MAX);
  const std::int64_t lanes = kernel.entry->lanes;
  const std::int64_t floats = round_up(units, lanes) * (1 + units) * place::gates_of(op.cell);
  if (shape[1] > 1 && floats > cost::recurrent::cached_weights) return false;

  const Tensor& weights = *site.constant(place::hidden_weights);
  const Tensor* bias = site.constant(place::hidden_bias);
  const std::string layout = fmt::format("sequences {} {}", lanes, bias ? bias->data() : nullptr);
  const auto packed = lowering.weights().get(weights, layout, [&] {
    PackedWeights result{weights, allocate(floats * sizeof(float)), {}};
    pack(weights, bias, lanes, reinterpret_cast<float*>(result.words.get()));
    return result;
  });
  SequencesArgs args{};
  args.steps = shape[0];
  args.batch = shape[1];
  args.units = units;
  args.is_reversed = op.reverse;
  args.weights = reinterpret_cast<const float*>(packed->words.get());
  const std::int64_t cycles =
      args.steps * (floats / lanes + cost::recurrent::gates_vector * ceil_div(units, lanes));
  const Split split = split_work(args.batch, static_cast<double>(cycles), lowering.threads());
  lowering.emit(
      {.inputs = {products, site.id(place::lengths), site.id(place::hidden), site.id(place::cell)},
       .outputs = site.node.outputs,
       .run = SequencesStep{kernel, args, packed, bias ? *bias : Tensor(), op.cell, split},
       .scratch_bytes = 3 * split.items_per_task * round_up(units, lanes) * sizeof(float),
       .effort = {args.steps * args.batch * weights.elements(), false, floats * sizeof(float)}},
      split, {kernel.entry});
  return true;
}

}  // namespace junco::backends::cpu
