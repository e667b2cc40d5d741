#include "backends/cpu/copy/strided_copy.hpp"

#include <cstdlib>

#include "backends/cpu/copy/shuffle_pattern.hpp"
#include "backends/cpu/cost_model.hpp"
#include "core/caches.hpp"
#include "graph/view.hpp"
#include "kernels/copy.hpp"

namespace junco::backends::cpu {
namespace {

using kernels::CopyArgs;
using Loops = std::vector<StridedLoop>;

// A row of one repeated element is copied from a run of them of up to this size.
constexpr std::ptrdiff_t fill_bytes = 512;
// A dense row of up to this size is one unit, so that a kernel runs the two loops around it.
constexpr std::ptrdiff_t longest_unit = 256;
// The pixels that fill the widest vector.
constexpr std::int64_t least_woven = buffer_alignment / 4;

enum class Method { rows, fill, units, transpose, shuffle };

/// How a copy is made. The nest's elements are units, each some consecutive bytes of the output.
struct Route {
  Method method;
  Nest nest;
  std::ptrdiff_t unit_bytes;
  kernels::ShufflePattern pattern = {};
  Offsets start = {};
  std::size_t input = 0;
  // The bytes that it reads lie among these, which a kernel may read more of.
  std::ptrdiff_t lowest_read = 0;
  std::ptrdiff_t read_span = 0;
};

/// If the input is dense along an outer loop, pairs that with the innermost.
std::optional<Route> as_transpose(Loops loops, std::ptrdiff_t element_bytes) {
  const auto dense = std::ranges::find(loops, element_bytes,
                                       [](const StridedLoop& loop) { return loop.strides[1]; });
  if (dense >= loops.end() - 1 || loops.back().strides[0] != element_bytes) return {};
  const StridedLoop& inner = loops.back();
  const auto [shorter, longer] = std::minmax(dense->extent, inner.extent);
  // The kernel also weaves a few planes of words into dense pixels, and takes those apart.
  const std::ptrdiff_t pixel_stride =
      shorter == inner.extent ? dense->strides[0] : inner.strides[1];
  const bool weaves = element_bytes == 4 && pixel_stride == shorter * 4 && longer >= least_woven;
  if (shorter * element_bytes < CopyArgs::tile_bytes && !weaves) return {};
  std::rotate(dense, dense + 1, loops.end());
  // Tasks take whole rows, so the longer loop goes outside.
  StridedLoop& rows = loops[loops.size() - 2];
  if (rows.extent < loops.back().extent) std::swap(rows, loops.back());
  return Route{Method::transpose, Nest(loops), element_bytes};
}

/// Makes a unit of as many of the innermost loops as a pattern can hold.
std::optional<Route> as_shuffle(const Loops& loops, std::ptrdiff_t element_bytes) {
  for (auto row = loops.begin(); row != loops.end(); ++row) {
    if (const auto pattern = find_pattern(*row, {row + 1, loops.end()}, element_bytes)) {
      return Route{Method::shuffle, Nest({loops.begin(), row + 1}), row->strides[0], *pattern};
    }
  }
  return {};
}

Route route_for(const Nest& nest, std::ptrdiff_t element_bytes, bool can_shuffle) {
  const Loops& loops = nest.loops();
  const Offsets& strides = nest.row().strides;
  const std::ptrdiff_t row_bytes = nest.row().extent * element_bytes;
  if (strides == Offsets{element_bytes, 0} && nest.rows().strides[1] == 0) {
    return {Method::fill, nest, element_bytes};
  }
  const bool is_dense = strides == Offsets{element_bytes, element_bytes};
  if (is_dense && (row_bytes > longest_unit || nest.rows().extent == 1)) {
    return {Method::rows, nest, element_bytes};
  }
  if (const auto route = as_transpose(loops, element_bytes)) return *route;
  // A shuffle gains on dense rows only where one store of it holds several.
  can_shuffle &= !is_dense || (row_bytes < kernels::ShufflePattern::width &&
                               nest.rows().strides[0] == row_bytes);
  if (const auto route = can_shuffle ? as_shuffle(loops, element_bytes) : std::nullopt)
    return *route;
  if (is_dense) return {Method::units, Nest({loops.begin(), loops.end() - 1}), row_bytes};
  return {Method::units, nest, element_bytes};
}

Split split_route(const Route& route, int threads, std::int64_t rounds) {
  const StridedLoop& row = route.nest.row();
  const bool is_transpose = route.method == Method::transpose;
  // Units that lie apart cost the cache lines that they are read from.
  const auto gap = std::min<std::ptrdiff_t>(std::abs(row.strides[1]), buffer_alignment);
  const auto bytes = static_cast<double>(std::max(route.unit_bytes, is_transpose ? 0 : gap));
  const std::int64_t granule = buffer_alignment * (is_transpose ? row.extent : 1);
  const Split shared =
      split_work(route.nest.elements(), cost::copy::strided_byte * bytes, threads, granule);
  Split split = split_into(route.nest.elements(), std::max(shared.tasks, rounds), granule);
  split.is_parallel = shared.is_parallel;
  return split;
}

/// Copies with short rows write parts of the same cache lines. So they advance together, in this
/// many rounds, each over a part of the output that stays in the cache.
std::int64_t rounds_of(const std::vector<StridedCopy>& copies, std::ptrdiff_t element_bytes) {
  std::int64_t bytes = 0;
  for (const StridedCopy& copy : copies) {
    const StridedLoop& row = copy.nest.row();
    const bool is_short =
        row.strides[0] > element_bytes || row.extent * element_bytes < longest_unit;
    if (is_short) bytes += copy.nest.elements() * element_bytes;
  }
  return copies.size() > 1 ? bytes / (host_caches().level2_bytes / 8) : 1;
}

struct Piece {
  std::size_t route;
  std::int64_t begin;
  std::int64_t end;
};

struct StridedCopyStep {
  kernels::Kernel<CopyArgs> copy;
  kernels::Kernel<CopyArgs> transpose;
  kernels::Kernel<kernels::ShuffleArgs> shuffle;
  std::vector<Route> routes = {};
  std::vector<Piece> pieces = {};

  const kernels::Entry* kernel_of(Method method) const {
    if (method == Method::shuffle) return shuffle.entry;
    return method == Method::transpose ? transpose.entry : copy.entry;
  }

  void operator()(const Task& task) const {
    const Piece& piece = pieces[task.index];
    const Route& route = routes[piece.route];
    route.nest.walk(piece.begin, piece.end,
                    [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                      copy_block(task, route, at, rows, count);
                    });
  }

  void copy_block(const Task& task, const Route& route, const Offsets& at, std::int64_t rows,
                  std::int64_t count) const {
    const Offsets& across = route.nest.row().strides;
    const Offsets& down = route.nest.rows().strides;
    const std::ptrdiff_t unit = route.unit_bytes;
    const std::ptrdiff_t first = route.start[1] + at[1];
    const std::byte* input = task.input(route.input);
    std::byte* to = task.output() + route.start[0] + at[0];
    const CopyArgs as_rows{input + first, down[1], to, down[0], rows, count * unit};
    const CopyArgs as_units{input + first, across[1], to,      across[0], count,
                            unit,          rows,      down[1], down[0]};
    switch (route.method) {
      case Method::rows: return copy(as_rows);
      case Method::fill: return fill(as_rows, unit, task.scratch);
      case Method::units: return copy(as_units);
      case Method::transpose: return transpose(as_units);
      case Method::shuffle:
        return shuffle({&route.pattern, input + route.lowest_read, route.read_span,
                        first - route.lowest_read, down[1], to, down[0], rows, count * unit});
    }
  }

  /// Fills the output's chunks with the input's first element.
  void fill(const CopyArgs& rows, std::ptrdiff_t element_bytes, std::byte* run) const {
    const std::ptrdiff_t length = std::min(rows.chunk_bytes, fill_bytes);
    copy({rows.input, 0, run, element_bytes, length / element_bytes, element_bytes});
    for (std::ptrdiff_t done = 0; done < rows.chunk_bytes; done += length) {
      copy({run, 0, rows.output + done, rows.output_stride, rows.count,
            std::min(length, rows.chunk_bytes - done)});
    }
  }
};

}  // namespace

std::vector<std::ptrdiff_t> strides_in_memory(ir::ValueId id, const Lowering& lowering) {
  const ir::Graph& graph = lowering.site().graph;
  const ir::View* view = ir::strided_view(graph, id);
  if (view == nullptr) return strides_of(graph.type(id));
  const auto size = static_cast<std::ptrdiff_t>(size_of(graph.type(id).dtype));
  std::vector<std::ptrdiff_t> strides;
  strides.reserve(view->axes.size());
  for (const ir::Walk& axis : view->axes) {
    strides.push_back(axis.empty() ? 0 : lowering.number(axis[0].stride) * size);
  }
  return strides;
}

void lower_strided_copies(Step step, const std::vector<StridedCopy>& copies,
                          std::ptrdiff_t element_bytes, Lowering& lowering) {
  StridedCopyStep run{lowering.find<CopyArgs>("chunks", DType::u8),
                      lowering.find<CopyArgs>("transpose", DType::u8),
                      lowering.find<kernels::ShuffleArgs>("bytes", DType::u8)};
  std::vector<const kernels::Entry*> used;
  const std::int64_t rounds = rounds_of(copies, element_bytes);
  bool is_parallel = false;
  for (const StridedCopy& copy : copies) {
    if (copy.nest.elements() == 0) continue;
    Route route = route_for(copy.nest, element_bytes, static_cast<bool>(run.shuffle));
    route.start = copy.start;
    route.input = copy.input;
    route.lowest_read = copy.start[1];
    route.read_span = element_bytes;
    for (const StridedLoop& loop : copy.nest.loops()) {
      const std::ptrdiff_t reach = (loop.extent - 1) * loop.strides[1];
      route.lowest_read += std::min<std::ptrdiff_t>(reach, 0);
      route.read_span += std::abs(reach);
    }
    const Split split = split_route(route, lowering.threads(), rounds);
    for (std::int64_t task = 0; task < split.tasks; ++task) {
      run.pieces.push_back({run.routes.size(), split.begin(task), split.end(task)});
    }
    is_parallel |= split.is_parallel;
    used.push_back(run.kernel_of(route.method));
    run.routes.push_back(std::move(route));
  }
  if (rounds > 1) {
    std::ranges::stable_sort(run.pieces, {}, [&](const Piece& piece) {
      return piece.begin * rounds / run.routes[piece.route].nest.elements();
    });
  }
  const Split split{.tasks = std::ssize(run.pieces), .is_parallel = is_parallel};
  step.run = std::move(run);
  step.scratch_bytes = fill_bytes;
  lowering.emit(std::move(step), split, used);
}

}  // namespace junco::backends::cpu
