#include "backends/cpu/scaling.hpp"

#include "backends/cpu/pipeline.hpp"

namespace junco::backends::cpu {
namespace {

bool quantizes(const Site& site) { return site.node.op.as<Quantize>() != nullptr; }

const TensorType& stored_type(const Site& site) {
  return quantizes(site) ? site.output() : site.input(0);
}

std::int32_t zero_point_at(const Task& task, DType dtype) {
  if (task.input(2) == nullptr) return 0;
  switch (dtype) {
    case DType::i8: return *task.input<std::int8_t>(2);
    case DType::u8: return *task.input<std::uint8_t>(2);
    case DType::i16: return *task.input<std::int16_t>(2);
    default: return *task.input<std::uint16_t>(2);
  }
}

}  // namespace

bool supports_scaling(const Site& site) {
  const auto is_single = [&](std::size_t operand) {
    return site.id(operand) == ir::no_value || site.input(operand).shape.elements() == 1;
  };
  const DType real = quantizes(site) ? site.input(0).dtype : site.output().dtype;
  return real == DType::f32 && site.input(1).dtype == DType::f32 &&
         size_of(stored_type(site).dtype) <= 2 && is_single(1) && is_single(2);
}

void lower_scaling(Lowering& lowering) {
  const Site site = lowering.site();
  const DType stored = stored_type(site).dtype;
  const Conversion prototype =
      conversion(lowering, quantizes(site) ? "from_float32" : "to_float32", {stored, {}, {1, 0}});
  const std::size_t from_size = size_of(site.input(0).dtype);
  const std::size_t to_size = size_of(site.output().dtype);
  const Split split =
      split_work(site.output().shape.elements(), 0.4, lowering.threads(), buffer_alignment);
  const auto run = [=](const Task& task) {
    Conversion convert = prototype;
    convert.constants.scale = *task.input<float>(1);
    convert.constants.zero_point = zero_point_at(task, stored);
    const std::int64_t first = split.begin(task.index);
    convert(task.input(0) + first * from_size, task.output() + first * to_size,
            split.end(task.index) - first);
  };
  lowering.emit({.inputs = {site.id(0), site.id(1), site.id(2)}, .run = run}, split,
                {prototype.kernel.entry});
}

}  // namespace junco::backends::cpu
