#include "kernels/scatter.hpp"

#include <cmath>
#include <cstring>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/ops/scatter_targets.hpp"
#include "core/arithmetic.hpp"
#include "core/buffer.hpp"
#include "core/dtype.hpp"
#include "junco/ops/names.hpp"

// Each task owns a part of the output and applies the updates that land there, so duplicates keep
// their order on any number of threads.

namespace junco::backends::cpu {
namespace {

using kernels::Placement;

// Unsorted updates are picked out this many at a time.
constexpr std::int64_t scatter_block = 256;

DType unsigned_like(DType dtype) {
  switch (size_of(dtype)) {
    case 1: return DType::u8;
    case 2: return DType::u16;
    case 4: return DType::u32;
    default: return DType::u64;
  }
}

/// Types whose bits a combine treats alike share a kernel.
kernels::Kernel<kernels::ScatterArgs> find_plain_kernel(Combine combine, DType dtype,
                                                        const Lowering& lowering) {
  if (dtype == DType::boolean && combine == Combine::add) combine = Combine::max;
  const bool compares = combine == Combine::max || combine == Combine::min;
  if (combine == Combine::update || dtype == DType::boolean || (is_integer(dtype) && !compares)) {
    dtype = unsigned_like(dtype);
  }
  return lowering.find<kernels::ScatterArgs>(junco::name_of(combine), dtype);
}

/// Whether dequantizing and quantizing leaves every stored value as it is.
bool keeps_stored_values(const Encoding& from, const Encoding& to) {
  return from == to && std::isfinite(from.quantization.scale() * 0x1p16F);
}

kernels::QuantizedFormat format_of(const Encoding& encoding) {
  const auto flip = static_cast<std::int32_t>(-range_of(encoding.dtype).min);
  return {encoding.quantization.scale(), encoding.quantization.zero_point() + flip, flip,
          static_cast<std::int32_t>(size_of(encoding.dtype))};
}

/// How the elements are combined: with `plain`, or else with `quantized` and its formats.
struct Arithmetic {
  kernels::Kernel<kernels::ScatterArgs> plain = {};
  kernels::Kernel<kernels::QuantizedScatterArgs> quantized = {};
  kernels::QuantizedScatterArgs formats = {};

  void operator()(const kernels::ScatterArgs& args) const {
    if (plain) return plain(args);
    kernels::QuantizedScatterArgs with_formats = formats;
    with_formats.scatter = args;
    quantized(with_formats);
  }
};

Arithmetic arithmetic_of(Combine combine, const Encoding& base, const Encoding& updates,
                         const Encoding& output, const Lowering& lowering) {
  const bool selects =
      combine == Combine::update || combine == Combine::max || combine == Combine::min;
  const bool keeps_base = keeps_stored_values(base, output);
  if (!output.quantization || (selects && keeps_base && keeps_stored_values(updates, output))) {
    return {.plain = find_plain_kernel(combine, output.dtype, lowering)};
  }
  return {
      .quantized = lowering.find<kernels::QuantizedScatterArgs>(junco::name_of(combine), DType::u8),
      .formats = {{}, format_of(base), format_of(updates), format_of(output), !keeps_base}};
}

/// Its inputs are the base, the updates, and the placements if it `is_sorted` or else the targets.
struct ScatterStep {
  ops::Scatter scatter;
  Arithmetic arithmetic;
  std::int64_t base_size;
  std::int64_t update_size;
  std::int64_t output_size;
  std::int32_t zero_point;
  bool is_sorted;
  bool splits_columns = false;
  Split split = {};

  void operator()(const Task& task) const {
    kernels::ScatterArgs part = part_of(task);
    // A plain kernel with a sorted list copies as it goes, and requantizing replaces the copy.
    const bool reads_base = arithmetic.plain ? is_sorted : arithmetic.formats.requantizes;
    if (scatter.onto_zeros || (!reads_base && part.base != part.output)) {
      start_output(part);
      part.base = part.output;
    }
    if (is_sorted) {
      apply_sorted(part, {task.input<Placement>(2), static_cast<std::size_t>(scatter.count)});
    } else if (scatter.width <= kernels::short_slice) {
      part.targets = task.input<std::int64_t>(2);
      part.count = scatter.count;
      arithmetic(part);
    } else {
      apply_unsorted(part, task.input<std::int64_t>(2), reinterpret_cast<Placement*>(task.scratch));
    }
  }

  kernels::ScatterArgs part_of(const Task& task) const {
    const std::int64_t begin = split.begin(task.index);
    const std::int64_t end = split.end(task.index);
    const std::int64_t column = splits_columns ? begin : 0;
    return {.base = scatter.onto_zeros ? nullptr : task.input(0) + column * base_size,
            .updates = task.input(1) + (scatter.count > 0 ? column * update_size : 0),
            .output = task.output() + column * output_size,
            .placements = nullptr,
            .targets = nullptr,
            .count = 0,
            .begin = splits_columns ? 0 : begin,
            .end = splits_columns ? scatter.slices() : end,
            .width = splits_columns ? end - begin : scatter.width,
            .stride = scatter.width};
  }

  /// Copies the base, or writes real zero.
  void start_output(const kernels::ScatterArgs& part) const {
    const std::int64_t slices_at_once = splits_columns ? 1 : part.end - part.begin;
    const std::int64_t elements = slices_at_once * part.width;
    for (std::int64_t slice = part.begin; slice < part.end; slice += slices_at_once) {
      const std::int64_t offset = slice * part.stride * output_size;
      if (part.base != nullptr) {
        std::memcpy(part.output + offset, part.base + offset, elements * output_size);
      } else if (zero_point != 0 && output_size == 2) {
        std::fill_n(reinterpret_cast<std::uint16_t*>(part.output + offset), elements, zero_point);
      } else {
        std::memset(part.output + offset, zero_point, elements * output_size);
      }
    }
  }

  void apply_sorted(kernels::ScatterArgs part, std::span<const Placement> all) const {
    const auto first = std::ranges::lower_bound(all, part.begin, {}, &Placement::slice);
    part.placements = std::to_address(first);
    part.count = std::ranges::lower_bound(all, part.end, {}, &Placement::slice) - first;
    arithmetic(part);
  }

  /// Picks out the part's own updates without a branch, which could not be predicted.
  void apply_unsorted(kernels::ScatterArgs part, const std::int64_t* targets,
                      Placement* own) const {
    const std::int64_t begin = part.begin;
    const auto slices = static_cast<std::uint64_t>(part.end - begin);
    part.placements = own;
    for (std::int64_t first = 0; first < scatter.count; first += scatter_block) {
      const std::int64_t end = std::min(first + scatter_block, scatter.count);
      std::int64_t count = 0;
      for (std::int64_t update = first; update < end; ++update) {
        const std::int64_t slice = targets[update];
        own[count] = {slice, update};
        count += static_cast<std::uint64_t>(slice - begin) < slices ? 1 : 0;
      }
      part.count = count;
      arithmetic(part);
    }
  }
};

void split_tasks(ScatterStep& step, int threads) {
  const ops::Scatter& scatter = step.scatter;
  const std::int64_t slice_bytes = scatter.width * step.output_size;
  const double cycles_per_slice =
      step.arithmetic.plain ? cost::scatter::byte * static_cast<double>(slice_bytes)
                            : cost::scatter::quantized_element * static_cast<double>(scatter.width);
  const double cycles = static_cast<double>(scatter.slices() + scatter.count) * cycles_per_slice +
                        static_cast<double>(scatter.count) * cost::scatter::update;
  std::int64_t tasks = tasks_worth(cycles, threads);
  // Each task reads all the unsorted targets, so a spare one would only add work.
  if (!step.is_sorted) tasks = std::min<std::int64_t>(tasks, threads);

  const auto cache_line = static_cast<std::int64_t>(buffer_alignment);
  step.splits_columns = tasks > 1 && slice_bytes / tasks >= cost::scatter::long_run_bytes;
  step.split = step.splits_columns
                   ? split_into(scatter.width, tasks, cache_line)
                   : split_into(scatter.slices(), tasks, ceil_div(cache_line, slice_bytes));
}

template <class Attributes>
void lower_scatter(const Attributes& op, Lowering& lowering) {
  const Site site = lowering.site();
  ops::Scatter scatter = ops::scatter_of(op, site.input(1).shape, site.output().shape);
  const std::optional<Ints> known = known_targets(scatter, site);
  const Encoding output = site.output().encoding();
  const Encoding updates = site.input(2).encoding();
  const Encoding base = scatter.onto_zeros ? output : site.input(0).encoding();
  const Arithmetic arithmetic = arithmetic_of(scatter.combine, base, updates, output, lowering);
  const auto size = [](const Encoding& of) { return static_cast<std::int64_t>(size_of(of.dtype)); };

  ScatterStep step{.scatter = scatter,
                   .arithmetic = arithmetic,
                   .base_size = size(base),
                   .update_size = size(updates),
                   .output_size = size(output),
                   .zero_point = output.quantization.zero_point(),
                   .is_sorted = arithmetic.quantized ||
                                (!scatter.onto_zeros &&
                                 scatter.width * size(output) >= cost::scatter::wide_slice_bytes)};
  split_tasks(step, lowering.threads());

  ir::ValueId list =
      known ? add_known_list(*known, step.is_sorted, lowering) : lower_targets(scatter, lowering);
  if (!known && step.is_sorted) list = lower_sorting(scatter, list, lowering);
  lowering.emit({.inputs = {scatter.onto_zeros ? ir::no_value : site.id(0), site.id(2), list},
                 .run = step,
                 .scratch_bytes = step.is_sorted ? 0 : scatter_block * sizeof(Placement),
                 .in_place_inputs = size(base) == size(output) ? 1U : 0U},
                step.split, {arithmetic.plain.entry, arithmetic.quantized.entry});
}

}  // namespace

template <>
bool supports(const ScatterNd&, const Site&) {
  return true;
}

template <>
void lower(const ScatterNd& op, Lowering& lowering) {
  lower_scatter(op, lowering);
}

template <>
bool supports(const ScatterElements&, const Site&) {
  return true;
}

template <>
void lower(const ScatterElements& op, Lowering& lowering) {
  lower_scatter(op, lowering);
}

}  // namespace junco::backends::cpu
