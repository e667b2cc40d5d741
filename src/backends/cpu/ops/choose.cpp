#include <array>
#include <bit>

#include "backends/cpu/blocks.hpp"
#include "backends/cpu/pipeline.hpp"
#include "core/dtype.hpp"
#include "ops/names.hpp"

namespace junco::backends::cpu {
namespace {

/// One with kernels, in which the operands keep their order.
DType type_to_compare_in(const TensorType& type) {
  if (type.dtype == DType::f64 || type.dtype == DType::u64) return type.dtype;
  if (type.quantization || is_float(type.dtype)) return DType::f32;
  return type.dtype == DType::i64 || type.dtype == DType::u32 ? DType::i64 : DType::i32;
}

Comparison mirrored(Comparison kind) {
  if (kind == Comparison::greater) return Comparison::less;
  return kind == Comparison::greater_equal ? Comparison::less_equal : kind;
}

}  // namespace

template <>
bool supports(const Compare&, const Site&) {
  return true;
}

template <>
void lower(const Compare& compare, Lowering& lowering) {
  const Site site = lowering.site();
  const DType dtype = type_to_compare_in(site.input(0));
  const Comparison kind = mirrored(compare.kind);
  Pipeline pipeline{.kernel = lowering.find<kernels::BinaryArgs>(ops::name_of(kind), dtype),
                    .is_swapped = kind != compare.kind,
                    .element_bytes = size_of(dtype)};
  for (std::size_t i = 0; i < 2; ++i) {
    TensorType type = site.input(pipeline.is_swapped ? 1 - i : i);
    if (type.dtype == DType::boolean) type.dtype = DType::u8;
    pipeline.widen[i] = conversion(lowering, "to_" + to_string(dtype), type);
  }
  lower_pipeline(pipeline, lowering);
}

template <>
bool supports(const Select&, const Site&) {
  return true;
}

template <>
void lower(const Select&, Lowering& lowering) {
  const Site site = lowering.site();
  const TensorType& result = site.output();
  const std::size_t size = size_of(result.dtype);
  static constexpr std::array by_size = {DType::u8, DType::u16, DType::u32, DType::u64};
  const auto kernel = lowering.find<kernels::SelectArgs>("select", by_size[std::countr_zero(size)]);
  const Nest nest(broadcast_loops(result.shape, {&site.input(0), &site.input(1), &site.input(2)}));
  const Split split = split_work(nest.elements(), 0.6, lowering.threads(), buffer_alignment);

  Step step{.inputs = site.node.inputs};
  for (const std::size_t i : {1, 2}) {
    if (site.input(i).shape.elements() == nest.elements()) step.in_place_inputs |= 1U << i;
  }
  step.run = [=](const Task& task) {
    kernels::SelectArgs args{};
    args.output = task.output() + split.begin(task.index) * size;
    for (std::size_t i = 0; i < 3; ++i) args.is_dense[i] = nest.row().strides[i] != 0;
    nest.walk(split.begin(task.index), split.end(task.index),
              [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                args.count = count;
                for (std::int64_t row = 0; row < rows; ++row, args.output += count * size) {
                  for (std::size_t i = 0; i < 3; ++i) {
                    args.operands[i] = task.input(i) + at[i] + row * nest.rows().strides[i];
                  }
                  kernel(args);
                }
              });
  };
  lowering.emit(std::move(step), split, {kernel.entry});
}

}  // namespace junco::backends::cpu
