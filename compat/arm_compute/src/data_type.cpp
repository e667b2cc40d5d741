#include "arm_compute/src/data_type.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string_view>

#include "common/src/any_quantization.hpp"
#include "junco/function.hpp"

namespace arm_compute {
namespace {

using junco::DType;
using junco::compat::require;

constexpr std::string_view dimension_letters = "CHWDN";  // in the order of DataLayoutDimension

struct TypeEntry {
  DataType type;
  std::string name;
  DType storage;
  bool is_quantized = false;
};

/// Of the entries that share an encoding, the usual one comes first.
const auto& type_table() {
  static const std::vector<TypeEntry> table = {
      {DataType::U8, "U8", DType::u8},
      {DataType::S8, "S8", DType::i8},
      {DataType::U16, "U16", DType::u16},
      {DataType::S16, "S16", DType::i16},
      {DataType::U32, "U32", DType::u32},
      {DataType::S32, "S32", DType::i32},
      {DataType::U64, "U64", DType::u64},
      {DataType::S64, "S64", DType::i64},
      {DataType::SIZET, "SIZET", junco::dtype_of<size_t>()},
      {DataType::BFLOAT16, "BFLOAT16", DType::bf16},
      {DataType::F16, "F16", DType::f16},
      {DataType::F32, "F32", DType::f32},
      {DataType::F64, "F64", DType::f64},
      {DataType::QASYMM8, "QASYMM8", DType::u8, true},
      {DataType::QASYMM8_SIGNED, "QASYMM8_SIGNED", DType::i8, true},
      {DataType::QSYMM8, "QSYMM8", DType::i8, true},
      {DataType::QSYMM8_PER_CHANNEL, "QSYMM8_PER_CHANNEL", DType::i8, true},
      {DataType::QASYMM16, "QASYMM16", DType::u16, true},
      {DataType::QSYMM16, "QSYMM16", DType::i16, true},
  };
  return table;
}

const TypeEntry* find_type(DataType type) {
  const auto entry = std::ranges::find(type_table(), type, &TypeEntry::type);
  return entry == type_table().end() ? nullptr : &*entry;
}

}  // namespace

size_t data_size_from_type(DataType type) { return size_of(detail::storage_of(type)); }

const std::string& string_from_data_type(DataType type) {
  static const std::string unknown = "UNKNOWN";
  const TypeEntry* entry = find_type(type);
  return entry != nullptr ? entry->name : unknown;
}

const std::string& string_from_data_layout(DataLayout layout) {
  static const std::array<std::string, 5> names = {"UNKNOWN", "NCHW", "NHWC", "NCDHW", "NDHWC"};
  return names.at(static_cast<size_t>(layout));
}

bool is_data_type_quantized(DataType type) {
  const TypeEntry* entry = find_type(type);
  return entry != nullptr && entry->is_quantized;
}

size_t get_data_layout_dimension_index(DataLayout layout, DataLayoutDimension dimension) {
  const std::string& name = string_from_data_layout(layout);
  const char letter = dimension_letters.at(static_cast<size_t>(dimension));
  require(layout != DataLayout::UNKNOWN && name.find(letter) != std::string::npos,
          "the layout {} has no dimension {}", name, letter);
  return name.size() - 1 - name.find(letter);
}

DataLayoutDimension get_index_data_layout_dimension(DataLayout layout, size_t index) {
  const std::string& name = string_from_data_layout(layout);
  require(layout != DataLayout::UNKNOWN && index < name.size(), "the layout {} has no dimension {}",
          name, index);
  return static_cast<DataLayoutDimension>(dimension_letters.find(name.rbegin()[index]));
}

PixelValue::PixelValue(double number, DataType type, const QuantizationInfo& quantization) {
  if (is_data_type_quantized(type)) {
    const auto [scale, offset] = quantization.uniform();
    number = std::round(static_cast<float>(number) / (quantization.empty() ? 1 : scale)) +
             (is_data_type_quantized_asymmetric(type) ? static_cast<double>(offset) : 0);
  }
  const junco::Tensor element =
      junco::apply(junco::Cast{detail::storage_of(type)}, {junco::Tensor::of<double>({}, {number})},
                   {.backends = {"reference"}});
  std::memcpy(&value, element.data(), element.bytes());
}

Status quantization::calculate_quantized_multiplier(float multiplier, int32_t* fixed_point,
                                                    int32_t* shift, bool) {
  ARM_COMPUTE_RETURN_ERROR_ON_NULLPTR(fixed_point, shift);
  ARM_COMPUTE_RETURN_ERROR_ON(!std::isfinite(multiplier) || multiplier < 0);
  int exponent = 0;
  const float fraction = std::frexp(multiplier, &exponent);  // its 24 bits fit without rounding
  const bool vanishes = exponent < -31;
  *fixed_point = vanishes ? 0 : static_cast<int32_t>(std::ldexp(fraction, 31));
  *shift = vanishes ? 0 : -exponent;
  return {};
}

Status quantization::calculate_quantized_multiplier_less_than_one(float multiplier,
                                                                  int32_t* fixed_point,
                                                                  int32_t* right_shift, bool) {
  // Programs ignore the status, so the results are set in either case.
  ARM_COMPUTE_RETURN_ON_ERROR(calculate_quantized_multiplier(multiplier, fixed_point, right_shift));
  ARM_COMPUTE_RETURN_ERROR_ON(multiplier >= 1);
  return {};
}

namespace detail {

DType storage_of(DataType type) {
  const TypeEntry* entry = find_type(type);
  if (entry == nullptr) throw junco::InvalidModel("the data type is UNKNOWN");
  return entry->storage;
}

DataType data_type_of(const junco::Encoding& encoding) {
  for (const TypeEntry& entry : type_table()) {
    const bool is_quantized = static_cast<bool>(encoding.quantization);
    if (entry.storage == encoding.dtype && entry.is_quantized == is_quantized) return entry.type;
  }
  return DataType::UNKNOWN;
}

junco::Encoding encoding_of(DataType type, const QuantizationInfo& quantization,
                            std::optional<int> channel_axis) {
  const DType dtype = storage_of(type);
  if (!is_data_type_quantized(type)) return {dtype};
  const bool has_offsets = is_data_type_quantized_asymmetric(type);
  std::vector<float> scales = quantization.scale();
  if (scales.size() <= 1) {
    const auto [scale, offset] = quantization.uniform();
    return junco::compat::encoding_with(dtype, scales.empty() ? 1 : scale,
                                        has_offsets ? offset : 0);
  }
  require(channel_axis.has_value(), "a tensor has {} scales where only one can be used",
          scales.size());
  // A pruned channel may have a scale of 0. This one is valid, and too small to move any result.
  std::ranges::replace(scales, 0.0F, 0x1p-60F);
  std::vector<int32_t> offsets = has_offsets ? quantization.offset() : std::vector<int32_t>();
  if (offsets.size() == 1) offsets.assign(scales.size(), quantization.uniform().offset);
  return {dtype, junco::Quantization::per_axis(*channel_axis, scales, offsets)};
}

junco::Encoding encoding_of(const ITensorInfo& info, std::optional<int> channel_axis) {
  return encoding_of(info.data_type(), info.quantization_info(), channel_axis);
}

bool is_inverted(const ITensorInfo& info) {
  const std::vector<float>& scales = info.quantization_info().scale();
  return is_data_type_quantized(info.data_type()) && scales.size() == 1 && scales[0] < 0;
}

std::string text_of(const TensorShape& shape) {
  std::string text = "(";
  for (size_t i = 0; i < shape.num_dimensions(); ++i) {
    text += (i > 0 ? "," : "") + std::to_string(shape[i]);
  }
  return text + ")";
}

}  // namespace detail
}  // namespace arm_compute
