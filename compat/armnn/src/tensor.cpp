#include "armnn/Tensor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "armnn/TypesUtils.hpp"
#include "armnn/src/types.hpp"

namespace armnn {
namespace {

using detail::check;

unsigned int checked_rank(std::size_t rank) {
  check(rank >= 1 && rank <= MaxNumOfTensorDimensions,
        "TensorShape: there must be 1 to {} dimensions, not {}", MaxNumOfTensorDimensions, rank);
  return static_cast<unsigned int>(rank);
}

unsigned int checked_product(unsigned int a, unsigned int b, const char* what) {
  const std::uint64_t product = std::uint64_t{a} * b;
  check(product <= std::numeric_limits<unsigned int>::max(), "the tensor has 2^32 {} or more",
        what);
  return static_cast<unsigned int>(product);
}

}  // namespace

TensorShape::TensorShape(Dimensionality dimensionality) : dimensionality_(dimensionality) {
  check(dimensionality != Dimensionality::Specified,
        "TensorShape: specified dimensions need a constructor that takes their number");
  if (dimensionality != Dimensionality::Scalar) return;
  rank_ = 1;
  SetDimensionSize(0, 1);
}

TensorShape::TensorShape(unsigned int rank, bool are_specified) : rank_(checked_rank(rank)) {
  std::fill_n(are_specified_.begin(), rank_, are_specified);
}

TensorShape::TensorShape(unsigned int rank, const unsigned int* sizes) : TensorShape(rank) {
  check(sizes != nullptr, "TensorShape: the sizes are null");
  std::copy_n(sizes, rank, sizes_.begin());
}

TensorShape::TensorShape(unsigned int rank, const unsigned int* sizes, const bool* are_specified)
    : TensorShape(rank, sizes) {
  check(are_specified != nullptr, "TensorShape: the flags are null");
  for (unsigned int i = 0; i < rank; ++i) {
    are_specified_[i] = are_specified[i];
    if (!are_specified[i]) sizes_[i] = 0;
  }
}

TensorShape::TensorShape(std::initializer_list<unsigned int> sizes)
    : TensorShape(checked_rank(sizes.size()), sizes.begin()) {}

TensorShape::TensorShape(std::initializer_list<unsigned int> sizes,
                         std::initializer_list<bool> are_specified) {
  check(sizes.size() == are_specified.size(), "TensorShape: there are {} sizes, but {} flags",
        sizes.size(), are_specified.size());
  *this = TensorShape(checked_rank(sizes.size()), sizes.begin(), are_specified.begin());
}

void TensorShape::check_index(unsigned int index) const {
  check(index < GetNumDimensions(), "TensorShape: it has {} dimensions, so none with index {}",
        rank_, index);
}

unsigned int TensorShape::operator[](unsigned int index) const {
  check(GetDimensionSpecificity(index), "TensorShape: dimension {} is not specified", index);
  return sizes_[index];
}

unsigned int& TensorShape::operator[](unsigned int index) {
  check(GetDimensionSpecificity(index), "TensorShape: dimension {} is not specified", index);
  return sizes_[index];
}

bool TensorShape::operator==(const TensorShape& other) const {
  return rank_ == other.rank_ && sizes_ == other.sizes_ && are_specified_ == other.are_specified_ &&
         dimensionality_ == other.dimensionality_;
}

unsigned int TensorShape::GetNumDimensions() const {
  check(dimensionality_ != Dimensionality::NotSpecified,
        "TensorShape: the number of dimensions is not specified");
  return rank_;
}

unsigned int TensorShape::GetNumElements() const {
  unsigned int count = IsAtLeastOneDimensionSpecified() ? 1 : 0;
  for (unsigned int i = 0; i < rank_; ++i) {
    if (are_specified_[i]) count = checked_product(count, sizes_[i], "elements");
  }
  return count;
}

bool TensorShape::GetDimensionSpecificity(unsigned int index) const {
  check_index(index);
  return are_specified_[index];
}

bool TensorShape::AreAllDimensionsSpecified() const {
  return std::ranges::count(are_specified_, true) == GetNumDimensions();
}

bool TensorShape::IsAtLeastOneDimensionSpecified() const {
  return GetNumDimensions() > 0 && std::ranges::count(are_specified_, true) > 0;
}

void TensorShape::SetNumDimensions(unsigned int rank, bool are_specified) {
  check(dimensionality_ == Dimensionality::NotSpecified,
        "TensorShape: the number of dimensions is already specified");
  *this = TensorShape(rank, are_specified);
}

void TensorShape::SetDimensionSize(unsigned int index, unsigned int size) {
  check_index(index);
  sizes_[index] = size;
  are_specified_[index] = true;
}

bool TensorInfo::operator==(const TensorInfo& other) const {
  return shape_ == other.shape_ && type_ == other.type_ && is_constant_ == other.is_constant_ &&
         scales_ == other.scales_ && offset_ == other.offset_ && axis_ == other.axis_;
}

unsigned int TensorInfo::GetNumBytes() const {
  return checked_product(GetNumElements(), GetDataTypeSize(type_), "bytes");
}

bool TensorInfo::IsQuantized() const { return IsQuantizedType(type_); }

bool TensorInfo::IsTypeSpaceMatch(const TensorInfo& other) const {
  if (type_ != other.type_) return false;
  return !IsQuantized() || HasMultipleQuantizationScales() ||
         (GetQuantizationScale() == other.GetQuantizationScale() && offset_ == other.offset_);
}

void VerifyTensorInfoDataType(const TensorInfo& info, DataType type) {
  check(info.GetDataType() == type, "the tensor's type is {}, not {}",
        GetDataTypeName(info.GetDataType()), GetDataTypeName(type));
}

template <class Stored>
// NOLINTNEXTLINE(readability-identifier-naming): Arm NN's name
Stored Quantize(float value, float scale, std::int32_t offset) {
  check(!std::isnan(value / scale), "Quantize: {} has no value with the scale {}", value, scale);
  using Limits = std::numeric_limits<Stored>;
  const double stored = static_cast<double>(std::round(value / scale)) + offset;
  // A double cannot hold the greatest int64.
  if (stored >= static_cast<double>(Limits::max())) return Limits::max();
  return static_cast<Stored>(std::max<double>(stored, Limits::lowest()));
}

template std::int8_t Quantize(float, float, std::int32_t);
template std::uint8_t Quantize(float, float, std::int32_t);
template std::int16_t Quantize(float, float, std::int32_t);
template std::int32_t Quantize(float, float, std::int32_t);
template std::int64_t Quantize(float, float, std::int32_t);

std::ostream& operator<<(std::ostream& stream, const TensorShape& shape) {
  const bool is_scalar = shape.GetDimensionality() == Dimensionality::Scalar;
  return stream << (is_scalar ? "[1]" : to_string(detail::to_junco(shape)));
}

}  // namespace armnn
