#include "backends/cpu/copy/gathered_runs.hpp"

#include <cstring>

namespace junco::backends::cpu {
namespace {

constexpr double cycles_per_run = 2;
constexpr double cycles_per_picked_byte = 0.1;

using CopyRuns = void (*)(const std::byte* line, const std::int64_t* starts, std::int64_t count,
                          std::size_t run_bytes, std::byte* to);

/// For runs of `Bytes`, or of any size if that is 0.
template <std::size_t Bytes>
void copy_runs(const std::byte* line, const std::int64_t* starts, std::int64_t count,
               std::size_t run_bytes, std::byte* to) {
  const std::size_t size = Bytes > 0 ? Bytes : run_bytes;
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * size, line + starts[i], size);
}

CopyRuns copier_for(std::int64_t run_bytes) {
  switch (run_bytes) {
    case 1: return copy_runs<1>;
    case 2: return copy_runs<2>;
    case 4: return copy_runs<4>;
    case 8: return copy_runs<8>;
    case 12: return copy_runs<12>;
    case 16: return copy_runs<16>;
    default: return copy_runs<0>;
  }
}

struct PicksStep {
  Picks picks;
  Split split;
  CopyRuns copy = copier_for(picks.run_bytes);

  void operator()(const Task& task) const {
    const std::int64_t end = split.end(task.index);
    std::int64_t run = split.begin(task.index);
    for (std::int64_t line = run / picks.runs_per_line; run < end; ++line) {
      const std::int64_t first = run - line * picks.runs_per_line;
      const std::int64_t count = std::min(picks.runs_per_line - first, end - run);
      const std::int64_t list = line / picks.lines_per_list;
      copy(task.input(0) + line * picks.line_bytes,
           task.input<std::int64_t>(1) + list * picks.runs_per_line + first, count, picks.run_bytes,
           task.output() + run * picks.run_bytes);
      run += count;
    }
  }
};

/// Its first input is the list. Runs that follow each other in one part are copied together.
struct PartPicksStep {
  Picks picks;
  Split split;
  std::vector<std::int64_t> part_ends;  ///< in a whole line

  void operator()(const Task& task) const {
    const std::int64_t end = split.end(task.index);
    for (std::int64_t run = split.begin(task.index); run < end;) {
      const std::int64_t line = run / picks.runs_per_line;
      const std::int64_t first = run % picks.runs_per_line;
      const std::int64_t* starts =
          task.input<std::int64_t>(0) + line / picks.lines_per_list * picks.runs_per_line + first;
      const auto part_end = std::ranges::upper_bound(part_ends, starts[0]);
      const std::int64_t part = part_end - part_ends.begin();
      const std::int64_t part_start = part == 0 ? 0 : part_end[-1];
      const std::int64_t most = std::min(
          {picks.runs_per_line - first, end - run, (*part_end - starts[0]) / picks.run_bytes});
      std::int64_t count = 1;
      while (count < most && starts[count] == starts[0] + count * picks.run_bytes) ++count;
      std::memcpy(task.output() + run * picks.run_bytes,
                  task.input(1 + part) + line * (*part_end - part_start) + starts[0] - part_start,
                  count * picks.run_bytes);
      run += count;
    }
  }
};

Split split_picks(const Picks& picks, int threads) {
  const double cycles =
      cycles_per_run + cycles_per_picked_byte * static_cast<double>(picks.run_bytes);
  return split_work(picks.lines * picks.runs_per_line, cycles, threads);
}

}  // namespace

void lower_picks(Step step, const Picks& picks, Lowering& lowering) {
  const Split split = split_picks(picks, lowering.threads());
  step.kernel = "pick";
  step.run = PicksStep{picks, split};
  lowering.emit(std::move(step), split, {});
}

void lower_picks_from_parts(const std::vector<ir::ValueId>& parts, ir::ValueId list,
                            const Picks& picks, Lowering& lowering) {
  const Split split = split_picks(picks, lowering.threads());
  Step step{.kernel = "pick", .inputs = {list}};
  PartPicksStep run{picks, split, {}};
  std::int64_t end = 0;
  for (const ir::ValueId part : parts) {
    end += static_cast<std::int64_t>(lowering.graph().type(part).bytes()) / picks.lines;
    run.part_ends.push_back(end);
    step.inputs.push_back(part);
  }
  step.run = std::move(run);
  lowering.emit(std::move(step), split, {});
}

}  // namespace junco::backends::cpu
