#include "backends/cpu/copy/gathered_runs.hpp"

#include <cstring>

#include "backends/cpu/cost_model.hpp"

namespace junco::backends::cpu {
namespace {

using CopyRuns = void (*)(const std::byte* slab, const std::int64_t* starts, std::int64_t count,
                          std::size_t run_bytes, std::byte* to);

/// For runs of `Bytes`, or of any size if that is 0.
template <std::size_t Bytes>
void copy_runs(const std::byte* slab, const std::int64_t* starts, std::int64_t count,
               std::size_t run_bytes, std::byte* to) {
  const std::size_t size = Bytes > 0 ? Bytes : run_bytes;
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * size, slab + starts[i], size);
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

struct GatherStep {
  GatheredRuns gathered;
  Split split;
  CopyRuns copy = copier_for(gathered.run_bytes);

  void operator()(const Task& task) const {
    const std::int64_t end = split.end(task.index);
    std::int64_t run = split.begin(task.index);
    for (std::int64_t slab = run / gathered.runs_per_slab; run < end; ++slab) {
      const std::int64_t first = run - slab * gathered.runs_per_slab;
      const std::int64_t count = std::min(gathered.runs_per_slab - first, end - run);
      const std::int64_t list = slab / gathered.slabs_per_list;
      copy(task.input(0) + slab * gathered.slab_bytes,
           task.input<std::int64_t>(1) + list * gathered.runs_per_slab + first, count,
           gathered.run_bytes, task.output() + run * gathered.run_bytes);
      run += count;
    }
  }
};

}  // namespace

Split split_gather(const GatheredRuns& gathered, int threads) {
  const double cycles =
      cost::gather::run + cost::gather::byte * static_cast<double>(gathered.run_bytes);
  return split_work(gathered.slabs * gathered.runs_per_slab, cycles, threads);
}

void lower_gather(Step step, const GatheredRuns& gathered, Lowering& lowering) {
  const Split split = split_gather(gathered, lowering.threads());
  step.kernel = "gather";
  step.run = GatherStep{gathered, split};
  lowering.emit(std::move(step), split, {});
}

}  // namespace junco::backends::cpu
