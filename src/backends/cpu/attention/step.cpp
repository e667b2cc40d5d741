#include "backends/cpu/attention/attention.hpp"
#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"

namespace junco::backends::cpu::attention {
namespace {

using kernels::AttentionArgs;

/// Whether two heads read the same keys and values, as those of a group do.
bool share_keys(const Attention& attention, std::int64_t a, std::int64_t b) {
  return attention.key.offset_of(a) == attention.key.offset_of(b) &&
         attention.value.offset_of(a) == attention.value.offset_of(b);
}

std::int64_t heads_per_group(const Attention& attention) {
  std::int64_t heads = 1;
  while (heads < attention.heads && share_keys(attention, 0, heads)) ++heads;
  return heads;
}

/// The two kernels round differently, so this depends on the node alone, and not on its tasks.
bool reads_in_place(const Attention& attention) {
  const AttentionArgs& args = attention.args;
  const bool is_dense = (attention.key.row_stride == 1 || args.depth == 1) &&
                        (attention.value.column_stride == 1 || args.width == 1);
  return is_dense && (args.rows == 1 || args.rows * heads_per_group(attention) <=
                                            cost::attention::most_rows_in_place);
}

/// A task is some rows, counted through all the heads.
struct AttentionStep {
  Attention attention;
  bool is_in_place;
  kernels::Kernel<AttentionArgs> kernel;
  Split split = {};
  // In scratch, in floats. The keys come first.
  std::int64_t values_start = 0;
  std::int64_t scores_start = 0;

  /// Of a row that is counted through all the heads.
  std::int64_t offset_of(const Matrices& all, std::int64_t at) const {
    const std::int64_t rows = attention.args.rows;
    return all.offset_of(at / rows) + at % rows * all.row_stride;
  }

  std::int64_t stride_after(const Matrices& all, std::int64_t at) const {
    return offset_of(all, at + 1) - offset_of(all, at);
  }

  /// How many rows from `at` on one call takes: the rest of the head. In place, so as to read the
  /// keys once, it goes on through the group for as long as all the rows are evenly spaced.
  std::int64_t rows_together(std::int64_t at, std::int64_t end) const {
    const std::int64_t rows = attention.args.rows;
    std::int64_t next = std::min((at / rows + 1) * rows, end);
    const auto is_even = [&](const Matrices& all) {
      return stride_after(all, next - 1) == stride_after(all, at);
    };
    while (is_in_place && next < end && share_keys(attention, at / rows, next / rows) &&
           is_even(attention.query) && is_even(attention.output) &&
           std::ranges::all_of(attention.masks, is_even)) {
      ++next;
    }
    return next - at;
  }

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
      args.rows = rows_together(at, end);
      const auto shared = [&](std::size_t index, const Matrices& all) -> kernels::StridedMatrix {
        const float* data = task.input<float>(index) + all.offset_of(at / rows);
        const bool is_packed = !is_in_place && std::exchange(packed[index - 1], data) == data;
        return {is_packed ? nullptr : data, all.row_stride, all.column_stride};
      };
      const auto stride = [&](const Matrices& all) {
        return args.rows > 1 ? stride_after(all, at) : all.row_stride;
      };
      const auto next = [&](std::size_t index, const Matrices& all) {
        const std::int64_t after = at + args.rows;
        return after < end ? task.input<float>(index) + all.offset_of(after / rows) : nullptr;
      };
      args.query = task.input<float>(0) + offset_of(attention.query, at);
      args.query_stride = stride(attention.query);
      args.key = shared(1, attention.key);
      args.value = shared(2, attention.value);
      args.output = task.output<float>() + offset_of(attention.output, at);
      args.output_stride = stride(attention.output);
      args.next_query = next(0, attention.query);
      args.next_key = next(1, attention.key);
      args.next_value = next(2, attention.value);
      for (int i = 0; i < args.mask_count; ++i) {
        const std::int64_t size = args.masks[i].kind == kernels::ScoreMask::add ? 4 : 1;
        args.masks[i].data = task.input(3 + i) + offset_of(attention.masks[i], at) * size;
        args.masks[i].row_stride = stride(attention.masks[i]) * size;
      }
      kernel(args);
    }
  }
};

/// The time goes into fetching keys and values, so groups stay whole if each thread gets one.
Split split_groups(const Attention& attention, int threads) {
  const AttentionArgs& args = attention.args;
  const std::int64_t heads = heads_per_group(attention);
  const std::int64_t groups = attention.heads / heads;
  const auto floats = static_cast<double>(groups * args.keys * (args.depth + args.width));
  return split_into(attention.heads * args.rows,
                    tasks_worth(floats * cost::attention::fetched_float, threads),
                    args.rows * (groups >= threads ? heads : 1));
}

/// Each task packs the keys and values of the heads that it touches, so heads stay whole unless
/// they are too few to keep the threads level.
Split split_rows(const Attention& attention, const kernels::Entry& kernel, int threads) {
  const AttentionArgs& args = attention.args;
  const std::int64_t rows = attention.heads * args.rows;
  const std::int64_t vectors = ceil_div(args.keys, kernel.lanes);
  const double cycles =
      static_cast<double>(rows) * static_cast<double>(vectors) *
      static_cast<double>(args.depth + args.width + cost::attention::softmax_vector);
  const std::int64_t tasks = tasks_worth(cycles, threads);
  if (attention.heads % threads != 0 && attention.heads < std::int64_t{4} * threads) {
    return split_into(rows, tasks, std::min<std::int64_t>(args.rows, kernel.tile_rows));
  }
  return split_into(rows, tasks > threads ? std::min(attention.heads, 4 * tasks) : tasks,
                    args.rows);
}

}  // namespace

void lower(const Attention& attention, Lowering& lowering) {
  const bool is_in_place = reads_in_place(attention);
  AttentionStep step{attention, is_in_place,
                     lowering.find<AttentionArgs>(is_in_place ? "in_place" : "head", DType::f32)};
  const kernels::Entry& kernel = *step.kernel.entry;
  AttentionArgs& args = step.attention.args;
  const std::int64_t panel = std::int64_t{AttentionArgs::panel_vectors} * kernel.lanes;
  // An odd number of vectors spreads the rows over the sets of the cache.
  args.score_stride = round_up(args.keys, panel) + kernel.lanes;
  std::int64_t score_rows = kernel.tile_rows;
  if (is_in_place) {
    step.scores_start = kernel.tile_rows * round_up(args.depth, kernel.lanes);
    step.split = split_groups(attention, lowering.threads());
  } else {
    step.values_start = args.depth * round_up(args.keys, panel);
    step.scores_start = step.values_start + args.keys * round_up(args.width, panel);
    step.split = split_rows(attention, kernel, lowering.threads());
    score_rows = std::min(score_rows, args.rows);
  }
  const std::int64_t floats = step.scores_start + score_rows * args.score_stride;

  const std::int64_t scores = attention.heads * args.rows * args.keys;
  lowering.emit({.inputs = lowering.site().node.inputs,
                 .run = step,
                 .scratch_bytes = floats * sizeof(float),
                 .effort = {.products = scores * (args.depth + args.width)}},
                step.split, {&kernel});
}

}  // namespace junco::backends::cpu::attention
