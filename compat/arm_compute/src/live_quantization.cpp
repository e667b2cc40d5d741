#include "arm_compute/src/live_quantization.hpp"

#include <cmath>
#include <utility>

namespace arm_compute::detail {
namespace {

template <class Integer>
bool store_if_it_fits(double number, const junco::Tensor& scalar) {
  const auto whole = static_cast<std::int64_t>(number);
  scalar.mutable_values<Integer>()[0] = static_cast<Integer>(whole);
  return std::in_range<Integer>(whole);
}

bool store_scalar(double number, const junco::Tensor& scalar) {
  switch (scalar.dtype()) {
    case junco::DType::f64: scalar.mutable_values<double>()[0] = number; return true;
    case junco::DType::f32:
      scalar.mutable_values<float>()[0] = static_cast<float>(number);
      return true;
    case junco::DType::i8: return store_if_it_fits<std::int8_t>(number, scalar);
    case junco::DType::u8: return store_if_it_fits<std::uint8_t>(number, scalar);
    case junco::DType::i16: return store_if_it_fits<std::int16_t>(number, scalar);
    case junco::DType::u16: return store_if_it_fits<std::uint16_t>(number, scalar);
    default: return store_if_it_fits<std::int32_t>(number, scalar);
  }
}

}  // namespace

bool LiveQuantization::can_follow(const ITensorInfo& info) {
  return info.quantization_info().scale().size() == 1;
}

void LiveQuantization::follow(const ITensor& tensor, float mark) {
  Source& source = sources_.emplace_back(Source{&tensor, *tensor.info()});
  source.stand_in.set_quantization_info(
      {mark, tensor.info()->quantization_info().uniform().offset});
}

const LiveQuantization::Source* LiveQuantization::source_of(const ITensor* tensor) const {
  for (const Source& source : sources_) {
    if (source.tensor == tensor) return &source;
  }
  return nullptr;
}

LiveQuantization::Source* LiveQuantization::source_of(const junco::Quantization& marked) {
  if (!marked || marked.axis()) return nullptr;
  for (Source& source : sources_) {
    if (source.stand_in.quantization_info().scale()[0] == marked.scale()) return &source;
  }
  return nullptr;
}

junco::compat::Term LiveQuantization::add_operand(const junco::compat::Emitter& emitter,
                                                  junco::TensorType type,
                                                  std::function<bool(const junco::Tensor&)> fill) {
  const std::string name = fmt::format("quantization {}", operands_.size());
  operands_.push_back({name, junco::Tensor(type), std::move(fill)});
  return emitter.term_of(emitter.graph.input(name, std::move(type)));
}

junco::compat::Term LiveQuantization::add_scalar(const junco::compat::Emitter& emitter,
                                                 junco::DType dtype,
                                                 std::function<double()> number) {
  return add_operand(emitter, {dtype}, [get = std::move(number)](const junco::Tensor& scalar) {
    return store_scalar(get(), scalar);
  });
}

bool LiveQuantization::refresh() {
  for (Source& source : sources_) {
    const ITensorInfo& info = *source.tensor->info();
    if (!can_follow(info)) return false;
    const UniformQuantizationInfo now = info.quantization_info().uniform();
    if (source.is_encoding && !(std::isnormal(now.scale) && now.scale > 0)) return false;
    if (std::exchange(source.now, now) != now) is_filled_ = false;
  }
  if (is_filled_) return true;
  for (const Derived& operand : operands_) {
    if (!operand.fill(operand.value)) return false;
  }
  is_filled_ = true;
  return true;
}

}  // namespace arm_compute::detail
