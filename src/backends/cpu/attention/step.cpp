#include "backends/cpu/attention/attention.hpp"
#include "core/arithmetic.hpp"

namespace junco::backends::cpu::attention {
namespace {

using kernels::AttentionArgs;

/// A task is some rows, counted through all the heads.
struct AttentionStep {
  Attention attention;
  kernels::Kernel<AttentionArgs> kernel;
  Split split = {};
  // In scratch, in floats. The keys come first.
  std::int64_t values_start = 0;
  std::int64_t scores_start = 0;

  void operator()(const Task& task) const {
    AttentionArgs args = attention.args;
    args.packed_key = reinterpret_cast<float*>(task.scratch);
    args.packed_value = args.packed_key + values_start;
    args.scores = args.packed_key + scores_start;
    const std::int64_t rows = attention.args.rows;
    const std::int64_t end = split.end(task.index);
    // Grouped heads share their keys and values, which are then packed once.
    const float* packed[2] = {};
    for (std::int64_t at = split.begin(task.index); at < end; at += args.rows) {
      const std::int64_t head = at / rows;
      const std::int64_t row = at % rows;
      const auto shared = [&](std::size_t index, const Matrices& all) -> kernels::StridedMatrix {
        const float* data = task.input<float>(index) + all.offset_of(head);
        const bool is_packed = std::exchange(packed[index - 1], data) == data;
        return {is_packed ? nullptr : data, all.row_stride, all.column_stride};
      };
      const auto offset = [&](const Matrices& all) {
        return all.offset_of(head) + row * all.row_stride;
      };
      args.rows = std::min(rows - row, end - at);
      args.query = task.input<float>(0) + offset(attention.query);
      args.key = shared(1, attention.key);
      args.value = shared(2, attention.value);
      args.output = task.output<float>() + offset(attention.output);
      const auto next = [&](std::size_t index, const Matrices& all) {
        return at + args.rows < end ? task.input<float>(index) + all.offset_of(head + 1) : nullptr;
      };
      args.next_query = next(0, attention.query);
      args.next_key = next(1, attention.key);
      args.next_value = next(2, attention.value);
      for (int i = 0; i < args.mask_count; ++i) {
        const std::int64_t size = args.masks[i].kind == kernels::ScoreMask::add ? 4 : 1;
        args.masks[i].data = task.input(3 + i) + offset(attention.masks[i]) * size;
        args.masks[i].row_stride = attention.masks[i].row_stride * size;
      }
      kernel(args);
    }
  }
};

/// Each task packs the keys and values of the heads that it touches, so heads stay whole unless
/// they are too few to keep the threads level.
Split split_rows(const Attention& attention, const kernels::Entry& kernel, int threads) {
  const AttentionArgs& args = attention.args;
  const std::int64_t rows = attention.heads * args.rows;
  constexpr std::int64_t cycles_of_softmax = 12;
  const std::int64_t vectors = ceil_div(args.keys, kernel.lanes);
  const double cycles = static_cast<double>(rows) * static_cast<double>(vectors) *
                        static_cast<double>(args.depth + args.width + cycles_of_softmax);
  const std::int64_t tasks = tasks_worth(cycles, threads);
  if (attention.heads % threads != 0 && attention.heads < std::int64_t{4} * threads) {
    return split_into(rows, tasks, std::min<std::int64_t>(args.rows, kernel.tile_rows));
  }
  return split_into(rows, tasks > threads ? std::min(attention.heads, 4 * tasks) : tasks,
                    args.rows);
}

}  // namespace

void lower(const Attention& attention, Lowering& lowering) {
  AttentionStep step{attention, lowering.find<AttentionArgs>("head", DType::f32)};
  const kernels::Entry& kernel = *step.kernel.entry;
  AttentionArgs& args = step.attention.args;
  args.query_stride = attention.query.row_stride;
  args.output_stride = attention.output.row_stride;
  const std::int64_t panel = std::int64_t{AttentionArgs::panel_vectors} * kernel.lanes;
  // An odd number of vectors spreads the rows over the sets of the cache.
  args.score_stride = round_up(args.keys, panel) + kernel.lanes;
  step.values_start = args.depth * round_up(args.keys, panel);
  step.scores_start = step.values_start + args.keys * round_up(args.width, panel);
  step.split = split_rows(attention, kernel, lowering.threads());
  const std::int64_t floats =
      step.scores_start + std::min<std::int64_t>(args.rows, kernel.tile_rows) * args.score_stride;

  const std::int64_t scores = attention.heads * args.rows * args.keys;
  lowering.emit({.inputs = lowering.site().node.inputs,
                 .run = step,
                 .scratch_bytes = floats * sizeof(float),
                 .effort = {.products = scores * (args.depth + args.width)}},
                step.split, {&kernel});
}

}  // namespace junco::backends::cpu::attention
