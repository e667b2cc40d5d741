#include "backends/cpu/ops/folds.hpp"

#include <limits>
#include <type_traits>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/cost_model.hpp"
#include "ops/cast.hpp"
#include "ops/support/convert.hpp"
#include "ops/support/folds.hpp"

namespace junco::backends::cpu {
namespace {

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, std::uint64_t>, T,
                                std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>;

template <class T>
Wide<T> read(const std::byte* from) {
  return ops::convert<Wide<T>>(*reinterpret_cast<const T*>(from));
}

/// Where the totals start, and what makes one a result.
template <class W>
class Totals {
 public:
  Totals(ReduceKind kind, std::int64_t count, const Site& site)
      : start(ops::start_of<W>(kind, site.input(0).dtype)),
        count_(kind == ReduceKind::mean ? count : 1) {
    const Encoding from = site.input(0).encoding();
    if (!from.quantization) return;
    start = static_cast<W>(ops::start_of_steps(kind, from));
    zero_point = static_cast<W>(from.quantization.zero_point());
    to_.emplace(site.output().encoding());
    multiplier_ = ops::mean_multiplier(from.quantization.scale(), to_->scale,
                                       std::max<std::int64_t>(count_, 1));
  }

  W finish(W total) const {
    if (to_) return static_cast<W>(to_->requantize(static_cast<std::int64_t>(total), multiplier_));
    if (count_ == 0) return std::numeric_limits<W>::quiet_NaN();  // 0 for integers
    return count_ == 1 ? total : total / static_cast<W>(count_);
  }

  W start;
  W zero_point = 0;

 private:
  std::int64_t count_;
  std::optional<ops::Quantizer> to_;
  float multiplier_ = 1;
};

/// Loops over the input, split by whether their axes are marked.
struct Sides {
  Nest kept;
  Nest marked;
};

Sides sides_of(const TensorType& input, const std::vector<bool>& is_marked) {
  const std::vector<std::ptrdiff_t> strides = strides_of(input);
  std::vector<StridedLoop> kept;
  std::vector<StridedLoop> marked;
  for (int axis = 0; axis < input.shape.rank(); ++axis) {
    (is_marked[axis] ? marked : kept).push_back({input.shape[axis], {strides[axis]}});
  }
  return {Nest(kept), Nest(marked)};
}

Split split_of(const Sides& sides, const Lowering& lowering) {
  const double cycles = cost::reduce::scalar_result +
                        cost::reduce::scalar_element * static_cast<double>(sides.marked.elements());
  return split_work(sides.kept.elements(), cycles, lowering.threads());
}

template <class T>
Wide<T> fold_members(ReduceKind kind, const Totals<Wide<T>>& totals, const std::byte* first,
                     const Nest& members) {
  Wide<T> total = totals.start;
  const std::ptrdiff_t stride = members.row().strides[0];
  members.walk(0, members.elements(),
               [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                 for (std::int64_t row = 0; row < rows; ++row) {
                   const std::byte* from = first + at[0] + row * members.rows().strides[0];
                   for (std::int64_t i = 0; i < count; ++i) {
                     total = ops::fold(kind, total, read<T>(from + i * stride) - totals.zero_point);
                   }
                 }
               });
  return total;
}

}  // namespace

void lower_scalar_reduce(ReduceKind kind, const std::vector<bool>& is_reduced, Lowering& lowering) {
  const Site site = lowering.site();
  const Sides sides = sides_of(site.input(0), is_reduced);
  const Split split = split_of(sides, lowering);
  Step step{.kernel = "reduce.scalar", .inputs = {site.id(0)}};
  visit_dtype(site.input(0).dtype, [&]<class T>(T) {
    const Totals<Wide<T>> totals(kind, sides.marked.elements(), site);
    step.run = [=, to = site.output().dtype](const Task& task) {
      for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
        // An empty input may have no address to count from.
        const std::ptrdiff_t offset = sides.marked.elements() > 0 ? sides.kept.offsets_of(i)[0] : 0;
        const std::byte* first = task.input(0) + offset;
        const Wide<T> result = totals.finish(fold_members<T>(kind, totals, first, sides.marked));
        ops::cast_elements(dtype_of<Wide<T>>(), &result, to, task.output() + i * size_of(to), 1);
      }
    };
  });
  lowering.emit(std::move(step), split, {});
}

void lower_scalar_accumulate(const Accumulate& op, int axis, Lowering& lowering) {
  const Site site = lowering.site();
  std::vector<bool> is_marked(site.input(0).shape.rank());
  is_marked[axis] = true;
  const Sides sides = sides_of(site.input(0), is_marked);
  const Split split = split_of(sides, lowering);
  Step step{.kernel = "accumulate.scalar", .inputs = {site.id(0)}, .in_place_inputs = 1};
  visit_dtype(site.input(0).dtype, [&]<class T>(T) {
    const Totals<Wide<T>> totals(op.kind, 1, site);
    step.run = [=, along = sides.marked.row()](const Task& task) {
      for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
        const std::ptrdiff_t first = sides.kept.offsets_of(i)[0];
        Wide<T> total = totals.start;
        for (std::int64_t k = 0; k < along.extent; ++k) {
          const std::ptrdiff_t at =
              first + (op.reverse ? along.extent - 1 - k : k) * along.strides[0];
          const Wide<T> before = total;
          total = ops::fold(op.kind, total, read<T>(task.input(0) + at) - totals.zero_point);
          *reinterpret_cast<T*>(task.output() + at) =
              ops::convert<T>(totals.finish(op.exclusive ? before : total));
        }
      }
    };
  });
  lowering.emit(std::move(step), split, {});
}

}  // namespace junco::backends::cpu
