#include <array>
#include <memory>

#include "backends/cpu/attention/attention.hpp"
#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"

// Tasks share out the queries. Where those are too few, as they are for one token, tasks share out
// the segments of the keys instead, and a second step joins the parts. The results are the same.

namespace junco::backends::cpu::attention {
namespace {

using kernels::AttentionArgs;
using Kernel = kernels::Kernel<AttentionArgs>;

/// What the steps of one attention share.
struct Work {
  Attention attention;
  Kernel attend;
  Kernel narrow;           ///< only for an Attend with a bias
  std::int64_t most_rows;  ///< in one call
  /// Where each part of the kernel's scratch starts, in floats. The rows come after those.
  std::array<std::int64_t, 6> starts = {};

  void lay_out_scratch(bool is_in_place) {
    const AttentionArgs& args = attention.args;
    const kernels::Entry& entry = *attend.entry;
    const std::int64_t granule = std::int64_t{AttentionArgs::row_granule} * entry.lanes;
    const std::int64_t keys =
        round_up(std::clamp<std::int64_t>(attention.keys, 1, AttentionArgs::segment), granule);
    const std::int64_t depth = round_up(args.depth, granule);
    const std::int64_t width = round_up(args.width, granule);
    const std::array sizes = {
        (is_in_place ? AttentionArgs::keys_in_place : keys) * std::max(depth, width),
        is_in_place ? 0 : keys * depth, is_in_place ? 0 : keys * width,
        entry.tile_rows *
            (AttentionArgs::segment + std::int64_t{AttentionArgs::score_padding} * entry.lanes),
        entry.tile_rows * width};
    for (std::size_t i = 0; i < sizes.size(); ++i) starts[i + 1] = starts[i] + sizes[i];
  }

  std::size_t scratch_bytes() const {
    return starts.back() * sizeof(float) + most_rows * sizeof(kernels::QueryRow);
  }

  AttentionArgs start_task(const Task& task) const {
    attention.check_lengths(task);
    AttentionArgs args = attention.args;
    auto* const floats = reinterpret_cast<float*>(task.scratch);
    args.staged = floats;
    args.packed_keys = floats + starts[1];
    args.packed_values = floats + starts[2];
    args.scores = floats + starts[3];
    args.sums = floats + starts[4];
    args.rows = reinterpret_cast<kernels::QueryRow*>(floats + starts[5]);
    return args;
  }

  /// Points the arguments at some rows of a group.
  void choose_rows(const Task& task, std::int64_t group, std::int64_t first, std::int64_t count,
                   AttentionArgs& args) const {
    args.keys.data = task.input(1) + attention.key.offset_of(group * attention.group);
    args.values.data = task.input(2) + attention.value.offset_of(group * attention.group);
    args.row_count = count;
    attention.describe_rows(task, group, first, count, args.rows);
    if (narrow) narrow(args);
  }

  /// Calls `attend` for the rows `[at, end)`, which are counted through all the groups.
  void attend_rows(const Task& task, std::int64_t at, std::int64_t end) const {
    AttentionArgs args = start_task(task);
    const std::int64_t rows = attention.rows_per_group();
    while (at < end) {
      const std::int64_t count = std::min({end - at, rows - at % rows, most_rows});
      choose_rows(task, at / rows, at % rows, count, args);
      at += count;
      const auto next = [&](std::size_t operand, const Matrices& all) {
        return at < end ? task.input(operand) + all.offset_of(at / rows * attention.group)
                        : nullptr;
      };
      args.next_query = reinterpret_cast<const float*>(next(0, attention.query));
      args.next_keys = next(1, attention.key);
      args.next_values = next(2, attention.value);
      attend(args);
    }
  }

  std::int64_t part_floats() const { return attention.args.width + 2; }
  /// The parts are [group][segment][row].
  std::int64_t parts_before(std::int64_t group, std::int64_t key) const {
    const std::int64_t segments = ceil_div(attention.keys, AttentionArgs::segment);
    return (group * segments + key / AttentionArgs::segment) * attention.rows_per_group();
  }

  /// How many keys there are is known only now. Each of the `tasks` takes an equal share of the
  /// line that all the groups' keys form, and with it the segments whose middles lie there.
  void attend_segments(const Task& task, std::int64_t tasks) const {
    AttentionArgs args = start_task(task);
    const std::int64_t rows = attention.rows_per_group();
    for (std::int64_t group = task.index * attention.groups() / tasks;
         group * tasks < (task.index + 1) * attention.groups(); ++group) {
      choose_rows(task, group, 0, rows, args);
      const std::span all(args.rows, rows);
      const std::int64_t first = std::ranges::min(all, {}, &kernels::QueryRow::first).first;
      const std::int64_t end = std::ranges::max(all, {}, &kernels::QueryRow::end).end;
      const auto is_own = [&](std::int64_t key) {
        const std::int64_t middle =
            (std::max(key, first) + std::min(key + AttentionArgs::segment, end)) / 2;
        return key < end && (group * (end - first) + middle - first) * tasks /
                                    (attention.groups() * (end - first)) ==
                                task.index;
      };
      for (std::int64_t key = first - first % AttentionArgs::segment; first < end && key < end;
           key += AttentionArgs::segment) {
        if (!is_own(key)) continue;
        float* part = task.output<float>() + parts_before(group, key) * part_floats();
        for (kernels::QueryRow& row : all) {
          row.output = std::exchange(part, part + part_floats());
          row.total = 0;
        }
        const std::int64_t next = key + AttentionArgs::segment;
        args.next_keys = is_own(next) ? args.keys.data + next * args.keys.key_stride : nullptr;
        args.only_segment = key;
        attend(args);
      }
    }
  }

  /// The parts are the task's last input.
  void join_segments(const Task& task, Kernel join) const {
    AttentionArgs args = start_task(task);
    for (std::int64_t group = 0; group < attention.groups(); ++group) {
      choose_rows(task, group, 0, attention.rows_per_group(), args);
      args.parts =
          task.input<float>(attention.inputs.size()) + parts_before(group, 0) * part_floats();
      join(args);
    }
  }
};

/// Packing pays with many rows, or with so few keys that fetching them takes no time.
bool reads_in_place(const Attention& attention) {
  const std::int64_t rows = attention.rows_per_group();
  return attention.args.keys.row_bytes > 0 && attention.args.values.row_bytes > 0 &&
         rows <= cost::attention::most_rows_in_place &&
         (rows <= cost::attention::few_rows || attention.keys >= cost::attention::few_rows * rows);
}

/// Whether whole groups would keep the threads level.
bool has_enough_groups(const Attention& attention, int threads) {
  return attention.groups() % threads == 0 || attention.groups() >= std::int64_t{4} * threads;
}

std::int64_t tasks_for(const Attention& attention, int lanes, int threads) {
  const AttentionArgs& args = attention.args;
  const auto keys = static_cast<double>(attention.groups()) * static_cast<double>(attention.keys);
  const auto floats = static_cast<double>(args.depth + args.width);
  const double each_row = (floats + cost::attention::softmax_vector) / lanes;
  return tasks_worth(keys * (floats * cost::attention::fetched_float +
                             static_cast<double>(attention.rows_per_group()) * each_row),
                     threads);
}

/// Each task reads the keys and values of the groups that it touches, so groups stay whole unless
/// they are too few and have many rows.
Split split_rows(const Attention& attention, std::int64_t tasks, int tile_rows, int threads) {
  const std::int64_t each = attention.rows_per_group();
  const std::int64_t rows = attention.groups() * each;
  if (!has_enough_groups(attention, threads)) {
    return split_into(rows, tasks, std::min<std::int64_t>(each, tile_rows));
  }
  return split_into(rows, tasks > threads ? std::min(attention.groups(), 4 * tasks) : tasks, each);
}

void lower_by_segments(const std::shared_ptr<const Work>& work, Step step, std::int64_t tasks,
                       Lowering& lowering) {
  const Kernel join = lowering.find<AttentionArgs>("join", DType::f32);
  const ir::ValueId parts = lowering.add_temporary(
      {DType::f32, {work->parts_before(work->attention.groups(), 0), work->part_floats()}});
  Step last{.inputs = step.inputs,
            .run = [work, join](const Task& task) { work->join_segments(task, join); },
            .scratch_bytes = step.scratch_bytes,
            .effort = {.products = 1}};  // so that it too flushes subnormal numbers
  last.inputs.push_back(parts);
  step.outputs = {parts};
  step.run = [work, tasks](const Task& task) { work->attend_segments(task, tasks); };
  lowering.emit(std::move(step), split_into(tasks, tasks),
                {work->attend.entry, work->narrow.entry});
  lowering.emit(std::move(last), split_into(1, 1), {join.entry});
}

}  // namespace

void lower(Attention given, Lowering& lowering) {
  const std::int64_t rows = given.rows_per_group();
  const bool is_in_place = reads_in_place(given);
  const Kernel attend = lowering.find<AttentionArgs>(is_in_place ? "in_place" : "head", DType::f32);
  // In attention that is spelled out, a masked key's NaN does reach the result.
  const Kernel narrow = given.positions && given.masks.size() == 1
                            ? lowering.find<AttentionArgs>("narrow", DType::f32)
                            : Kernel();
  const auto work = std::make_shared<Work>(
      Work{std::move(given), attend, narrow, std::min(rows, cost::attention::most_rows_together)});
  work->lay_out_scratch(is_in_place);

  const Attention& attention = work->attention;
  const std::int64_t scores =
      attention.heads * attention.rows * std::max<std::int64_t>(attention.keys, 1);
  Step step{.inputs = attention.inputs,
            .scratch_bytes = work->scratch_bytes(),
            .effort = {.products = scores * (attention.args.depth + attention.args.width)}};
  const int threads = lowering.threads();
  const std::int64_t tasks = tasks_for(attention, attend.entry->lanes, threads);
  if (tasks > 1 && rows <= cost::attention::most_rows_in_place &&
      attention.keys > AttentionArgs::segment && !has_enough_groups(attention, threads)) {
    return lower_by_segments(work, std::move(step), std::min(tasks, fewest_level_tasks(threads)),
                             lowering);
  }
  const Split split = split_rows(attention, tasks, attend.entry->tile_rows, threads);
  step.run = [work, split](const Task& task) {
    work->attend_rows(task, split.begin(task.index), split.end(task.index));
  };
  lowering.emit(std::move(step), split, {attend.entry, narrow.entry});
}

}  // namespace junco::backends::cpu::attention
