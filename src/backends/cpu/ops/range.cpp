#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/lowering.hpp"
#include "ops/support/elements.hpp"

namespace junco::backends::cpu {
namespace {

/// As the reference does, it counts in `Wide` and rounds or wraps once.
template <class T, class Wide>
void count_from_start(const Task& task, const Split& split) {
  const auto start = static_cast<Wide>(*task.input<T>(0));
  const auto step = static_cast<Wide>(*task.input<T>(1));
  for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
    task.output<T>()[i] = static_cast<T>(ops::plus(start, ops::times(static_cast<Wide>(i), step)));
  }
}

}  // namespace

template <>
bool supports(const Range&, const Site& site) {
  const DType dtype = site.output().dtype;
  return dtype == DType::f32 || dtype == DType::i32 || dtype == DType::i64;
}

template <>
void lower(const Range&, Lowering& lowering) {
  const Site site = lowering.site();
  const DType dtype = site.output().dtype;
  const auto count = dtype == DType::f32   ? count_from_start<float, double>
                     : dtype == DType::i32 ? count_from_start<std::int32_t, std::int64_t>
                                           : count_from_start<std::int64_t, std::int64_t>;
  const Split split =
      split_work(site.output().shape.elements(), cost::elementwise::range, lowering.threads());
  lowering.emit({.kernel = "range.scalar",
                 .inputs = {site.id(0), site.id(2)},
                 .run = [count, split](const Task& task) { count(task, split); }},
                split, {});
}

}  // namespace junco::backends::cpu
