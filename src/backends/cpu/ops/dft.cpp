#include "ops/dft.hpp"

#include <cmath>

#include "backends/cpu/lowering.hpp"

namespace junco::backends::cpu {

template <>
bool supports(const Dft&, const Site& site) {
  return site.output().dtype == DType::f32 || site.output().dtype == DType::f64;
}

template <>
void lower(const Dft& dft, Lowering& lowering) {
  const Site site = lowering.site();
  const auto lines = std::make_shared<const ops::DftLines>(dft, site.operands());
  const auto size = static_cast<double>(lines->work_size());
  const Split split =
      split_work(lines->count(), 2 * size * std::log2(2 * size), lowering.threads());
  const auto run = [=, is_wide = site.output().dtype == DType::f64](const Task& task) {
    auto* work = reinterpret_cast<ops::Complex*>(task.scratch);
    for (std::int64_t line = split.begin(task.index); line < split.end(task.index); ++line) {
      is_wide ? lines->transform(line, task.input<double>(0), task.output<double>(), work)
              : lines->transform(line, task.input<float>(0), task.output<float>(), work);
    }
  };
  lowering.emit({.kernel = "dft.scalar",
                 .inputs = {site.id(0)},
                 .run = run,
                 .scratch_bytes = lines->work_size() * sizeof(ops::Complex)},
                split, {});
}

}  // namespace junco::backends::cpu
