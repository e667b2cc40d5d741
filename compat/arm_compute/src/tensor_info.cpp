#include <algorithm>
#include <limits>
#include <utility>

#include "arm_compute/core/TensorInfo.h"
#include "arm_compute/src/data_type.hpp"
#include "common/src/formula.hpp"

namespace arm_compute {
namespace {

using junco::compat::require;

/// The type and the number of channels.
std::pair<DataType, int> elements_of(Format format) {
  switch (format) {
    case Format::UNKNOWN: return {DataType::UNKNOWN, 0};
    case Format::U8: return {DataType::U8, 1};
    case Format::S16: return {DataType::S16, 1};
    case Format::U16: return {DataType::U16, 1};
    case Format::S32: return {DataType::S32, 1};
    case Format::U32: return {DataType::U32, 1};
    case Format::S64: return {DataType::S64, 1};
    case Format::U64: return {DataType::U64, 1};
    case Format::BFLOAT16: return {DataType::BFLOAT16, 1};
    case Format::F16: return {DataType::F16, 1};
    case Format::F32: return {DataType::F32, 1};
    case Format::UV88:
    case Format::YUYV422:
    case Format::UYVY422: return {DataType::U8, 2};
    case Format::RGB888: return {DataType::U8, 3};
    case Format::RGBA8888: return {DataType::U8, 4};
    default: throw junco::BadInput("a format of several planes does not fit in one tensor");
  }
}

size_t checked_product(size_t a, size_t b) {
  require(b == 0 || a <= std::numeric_limits<std::ptrdiff_t>::max() / b,
          "a tensor's size overflows at {} times {}", a, b);
  return a * b;
}

/// Checks a part against its parent, once that has a shape, or makes the parent grow.
void fit_into(ITensorInfo& parent, const TensorShape& shape, const Coordinates& origin,
              bool grows) {
  const TensorShape before = parent.tensor_shape();
  TensorShape needed = before;
  for (size_t i = 0; i < MAX_DIMS && shape.total_size() > 0; ++i) {
    require(origin[i] >= 0, "a sub-tensor starts at {} in dimension {}", origin[i], i);
    if (origin[i] + shape[i] > needed[i]) needed.set(i, origin[i] + shape[i]);
  }
  if (needed == before || (!grows && before.total_size() == 0)) return;
  require(grows && parent.is_resizable(),
          "a sub-tensor of shape {} reaches to {}, in a parent of {}", detail::text_of(shape),
          detail::text_of(needed), detail::text_of(before));
  parent.set_tensor_shape(needed);
}

}  // namespace

DataType data_type_from_format(Format format) { return elements_of(format).first; }
size_t num_channels_from_format(Format format) { return elements_of(format).second; }
size_t pixel_size_from_format(Format format) { return TensorInfo(format).element_size(); }

std::unique_ptr<ITensorInfo> ITensorInfo::clone() const {
  return std::make_unique<TensorInfo>(*this);
}

void ITensorInfo::describe_as(const ITensorInfo& other) {
  shape_ = other.shape_;
  valid_region_ = other.valid_region_;
  whole_ = other.whole();
  whole_.offset = other.offset_first_element_in_bytes();
}

size_t ITensorInfo::element_size() const {
  return data_type() == DataType::UNKNOWN ? 0 : data_size_from_type(data_type()) * num_channels();
}

size_t ITensorInfo::offset_first_element_in_bytes() const {
  return parent_ != nullptr ? parent_->offset_element_in_bytes(origin_) : whole_.offset;
}

std::ptrdiff_t ITensorInfo::offset_element_in_bytes(const Coordinates& position) const {
  const Strides& strides = strides_in_bytes();
  auto offset = static_cast<std::ptrdiff_t>(offset_first_element_in_bytes());
  for (size_t i = 0; i < strides.num_dimensions(); ++i) {
    offset += std::ptrdiff_t{position[i]} * std::ptrdiff_t{strides[i]};
  }
  return offset;
}

ITensorInfo& ITensorInfo::lay_out() {
  if (parent_ != nullptr) {
    parent_->lay_out();
    return *this;
  }
  const PaddingSize& pads = whole_.padding;
  const Dimensions<size_t> added(pads.left + pads.right, pads.top + pads.bottom);
  const size_t rank = std::max<size_t>(num_dimensions(), pads.empty() ? 1 : 2);
  Strides strides;
  size_t bytes = element_size();
  for (size_t i = 0; i < rank; ++i) {
    require(bytes <= std::numeric_limits<uint32_t>::max(), "a stride of {} bytes exceeds 32 bits",
            bytes);
    strides.set(i, bytes);
    bytes = checked_product(bytes, shape_[i] == 0 ? 0 : shape_[i] + added[i]);
  }
  whole_.strides = strides;
  whole_.bytes = bytes;
  whole_.offset = size_t{pads.left} * strides[0] + size_t{pads.top} * strides[1];
  return *this;
}

ITensorInfo& ITensorInfo::set_tensor_shape(const TensorShape& shape) {
  if (parent_ != nullptr) fit_into(*parent_, shape, origin_, extends_parent_);
  shape_ = shape;
  valid_region_ = {Coordinates(), shape};
  return parent_ != nullptr ? *this : lay_out();
}

ITensorInfo& ITensorInfo::set_data_type(DataType type) {
  whole().type = type;
  whole().format = Format::UNKNOWN;
  whole().channels = std::max<size_t>(num_channels(), 1);
  return lay_out();
}

ITensorInfo& ITensorInfo::set_num_channels(int channels) {
  require(channels >= 0, "a tensor cannot have {} channels", channels);
  whole().channels = channels;
  whole().format = Format::UNKNOWN;
  return lay_out();
}

ITensorInfo& ITensorInfo::set_format(Format format) {
  const auto [type, channels] = elements_of(format);
  set_data_type(type).set_num_channels(channels);
  whole().format = format;
  return *this;
}

ITensorInfo& ITensorInfo::set_data_layout(const DataLayout& layout) {
  whole().layout = layout;
  return *this;
}

ITensorInfo& ITensorInfo::set_quantization_info(const QuantizationInfo& quantization) {
  whole().quantization = quantization;
  return *this;
}

ITensorInfo& ITensorInfo::set_is_resizable(bool is_resizable) {
  whole().is_resizable = is_resizable;
  return *this;
}

ITensorInfo& ITensorInfo::set_are_values_constant(bool are_constant) {
  whole().is_constant = are_constant;
  return *this;
}

ITensorInfo& ITensorInfo::set_dynamic(bool is_dynamic) {
  TensorDimsState state;
  state.fill(is_dynamic ? get_dynamic_state_value() : get_static_state_value());
  return set_tensor_dims_state(state);
}

ITensorInfo& ITensorInfo::set_tensor_dims_state(const TensorDimsState& state) {
  whole().dims_state = state;
  whole().is_dynamic = std::ranges::count(state, get_dynamic_state_value()) > 0;
  return *this;
}

ITensorInfo& ITensorInfo::set_offset_first_element_in_bytes(size_t offset) {
  require(parent_ == nullptr, "a sub-tensor's offset follows from its parent's");
  whole_.bytes += offset - std::exchange(whole_.offset, offset);
  return *this;
}

ITensorInfo& ITensorInfo::set_lock_paddings(bool locks) {
  whole().locks_padding = locks;
  return *this;
}

bool ITensorInfo::auto_padding() {
  const unsigned int rows = num_dimensions() > 1 ? 4 : 0;
  return num_dimensions() > 0 && extend_padding({rows, 36, rows, 4});
}

ITensorInfo& ITensorInfo::reset_padding() {
  whole().padding = {};
  return lay_out();
}

bool ITensorInfo::extend_padding(const PaddingSize& wanted) {
  require(is_resizable(), "extend_padding: the tensor already has memory");
  require(!lock_paddings(), "extend_padding: the padding is locked");
  const PaddingSize before = padding();
  whole().padding = {std::max(before.top, wanted.top), std::max(before.right, wanted.right),
                     std::max(before.bottom, wanted.bottom), std::max(before.left, wanted.left)};
  lay_out();
  return padding() != before;
}

void TensorInfo::init(const TensorShape& shape, size_t channels, DataType type,
                      const Strides& strides_in_bytes, size_t offset_first_element_in_bytes,
                      size_t total_size_in_bytes) {
  init(shape, channels, type);
  whole_.strides = strides_in_bytes;
  whole_.offset = offset_first_element_in_bytes;
  whole_.bytes = total_size_in_bytes;
}

void TensorInfo::init(const TensorShape& shape, Format format, const Strides& strides_in_bytes,
                      size_t offset_first_element_in_bytes, size_t total_size_in_bytes) {
  init(shape, num_channels_from_format(format), data_type_from_format(format), strides_in_bytes,
       offset_first_element_in_bytes, total_size_in_bytes);
  whole_.format = format;
}

bool operator==(const TensorInfo& a, const TensorInfo& b) {
  return a.tensor_shape() == b.tensor_shape() && a.data_type() == b.data_type() &&
         a.num_channels() == b.num_channels() && a.data_layout() == b.data_layout() &&
         a.quantization_info() == b.quantization_info() &&
         a.strides_in_bytes() == b.strides_in_bytes() && a.total_size() == b.total_size() &&
         a.offset_first_element_in_bytes() == b.offset_first_element_in_bytes() &&
         a.is_resizable() == b.is_resizable() && a.are_values_constant() == b.are_values_constant();
}

SubTensorInfo::SubTensorInfo(ITensorInfo* parent, const TensorShape& shape,
                             const Coordinates& origin, bool extend_parent) {
  require(parent != nullptr, "a sub-tensor's parent is null");
  parent_ = parent;
  origin_ = origin;
  extends_parent_ = extend_parent;
  set_tensor_shape(shape);
}

}  // namespace arm_compute
