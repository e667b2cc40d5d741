#include "arm_compute/runtime/Tensor.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <ostream>
#include <sstream>

#include "arm_compute/core/Helpers.h"
#include "arm_compute/src/data_type.hpp"
#include "arm_compute/src/memory.hpp"
#include "arm_compute/src/region.hpp"
#include "common/src/formula.hpp"

namespace arm_compute {

using junco::compat::require;

namespace detail {
namespace {

void copy_rows(const Region& from, const Region& to, size_t rank, size_t dense_rank, size_t bytes) {
  if (rank == dense_rank) {
    std::memmove(to.first, from.first, bytes);
    return;
  }
  Region source = from;
  Region target = to;
  for (size_t i = 0; i < from.extents[rank - 1]; ++i) {
    copy_rows(source, target, rank - 1, dense_rank, bytes);
    source.first += from.strides[rank - 1];
    target.first += to.strides[rank - 1];
  }
}

}  // namespace

std::pair<size_t, size_t> Region::dense_part() const {
  size_t rank = 0;
  size_t bytes = element_bytes;
  while (rank < MAX_DIMS && (extents[rank] == 1 || strides[rank] == bytes))
    bytes *= extents[rank++];
  return {rank, bytes};
}

Region Region::packed_at(void* memory) const {
  Region packed = {static_cast<uint8_t*>(memory), element_bytes, extents, {element_bytes}};
  for (size_t i = 1; i < MAX_DIMS; ++i) packed.strides[i] = packed.strides[i - 1] * extents[i - 1];
  return packed;
}

namespace {

/// Puts `region` at byte `start` of the tensor's memory, which must hold it.
Region placed_in(const ITensor& tensor, std::string_view role, Region region,
                 std::ptrdiff_t start) {
  require(tensor.buffer() != nullptr,
          "{} has no memory: allocate it, import some, or acquire its memory group", role);
  const ITensorInfo& info = *tensor.info();
  require(info.tensor_shape().total_size() * info.element_size() > 0, "{} is empty", role);
  size_t end = start + region.element_bytes;
  for (size_t i = 0; i < MAX_DIMS; ++i) end += (region.extents[i] - 1) * region.strides[i];
  const size_t room = std::min(info.total_size(), tensor.capacity());
  require(start >= 0 && end <= room, "{} reaches to byte {}, and its memory has {}", role, end,
          room);
  region.first = tensor.buffer() + start;
  return region;
}

}  // namespace

Region region_of(const ITensor& tensor, std::string_view role, const BorderSize& border) {
  const ITensorInfo& info = *tensor.info();
  Region region = {.element_bytes = info.element_size()};
  std::ranges::copy(info.tensor_shape(), region.extents.begin());
  std::ranges::copy(info.strides_in_bytes(), region.strides.begin());
  region.extents[0] += border.left + border.right;
  region.extents[1] += border.top + border.bottom;

  const std::ptrdiff_t start =
      info.offset_element_in_bytes({-static_cast<int>(border.left), -static_cast<int>(border.top)});
  return placed_in(tensor, role, region, start);
}

Region flat_region_of(const ITensor& tensor, std::string_view role, size_t bytes) {
  Region region = {.element_bytes = bytes};
  region.extents.fill(1);
  return placed_in(tensor, role, region, tensor.info()->offset_element_in_bytes({}));
}

void copy(const Region& from, const Region& to) {
  const auto [dense_rank, bytes] = std::min(from.dense_part(), to.dense_part());
  copy_rows(from, to, MAX_DIMS, dense_rank, bytes);
}

}  // namespace detail

namespace {

template <class Stored, class Shown = Stored>
void print_as(std::ostream& stream, const uint8_t* address) {
  Stored element;
  std::memcpy(static_cast<void*>(&element), address, sizeof element);
  stream << static_cast<Shown>(element);
}

void print_element(std::ostream& stream, junco::DType dtype, const uint8_t* address) {
  switch (dtype) {
    case junco::DType::f32: return print_as<float>(stream, address);
    case junco::DType::f16: return print_as<half, float>(stream, address);
    case junco::DType::bf16: return print_as<bfloat16, float>(stream, address);
    case junco::DType::f64: return print_as<double>(stream, address);
    case junco::DType::i8: return print_as<int8_t, int>(stream, address);
    case junco::DType::i16: return print_as<int16_t>(stream, address);
    case junco::DType::u16: return print_as<uint16_t>(stream, address);
    case junco::DType::i32: return print_as<int32_t>(stream, address);
    case junco::DType::u32: return print_as<uint32_t>(stream, address);
    case junco::DType::i64: return print_as<int64_t>(stream, address);
    case junco::DType::u64: return print_as<uint64_t>(stream, address);
    default: return print_as<uint8_t, int>(stream, address);
  }
}

std::streamsize digits_for(const IOFormatInfo& format, const std::ostream& stream) {
  switch (format.precision_type) {
    case IOFormatInfo::PrecisionType::Custom: return format.precision;
    case IOFormatInfo::PrecisionType::Full: return std::numeric_limits<float>::max_digits10;
    default: return stream.precision();
  }
}

}  // namespace

uint8_t* ITensor::ptr_to_element(const Coordinates& position) const {
  require(buffer() != nullptr, "the tensor has no memory whose elements could be reached");
  return buffer() + info()->offset_element_in_bytes(position);
}

void ITensor::copy_from(const ITensor& source) {
  const detail::Region from = detail::region_of(source, "copy_from: the source");
  detail::Region to = detail::region_of(*this, "copy_from: the tensor");
  require(from.element_bytes == to.element_bytes &&
              std::ranges::equal(from.extents, to.extents, std::less_equal()),
          "copy_from: {} elements of {} bytes do not fit {} of {}",
          detail::text_of(source.info()->tensor_shape()), from.element_bytes,
          detail::text_of(info()->tensor_shape()), to.element_bytes);
  to.extents = from.extents;
  detail::copy(from, to);
}

void ITensor::print(std::ostream& stream, const IOFormatInfo& format) const {
  const bool with_padding = format.print_region == IOFormatInfo::PrintRegion::Full;
  const detail::Region region = detail::region_of(*this, "print: the tensor",
                                                  with_padding ? info()->padding() : BorderSize());
  size_t count = info()->num_channels();
  for (const size_t extent : region.extents) count *= extent;
  const junco::DType dtype = detail::storage_of(info()->data_type());
  std::vector<uint8_t> packed(count * size_of(dtype));
  detail::copy(region, region.packed_at(packed.data()));

  std::vector<std::string> texts;
  size_t width = 0;
  for (size_t i = 0; i < count; ++i) {
    std::ostringstream text;
    text.flags(stream.flags());
    text.precision(digits_for(format, stream));
    print_element(text, dtype, &packed[i * size_of(dtype)]);
    texts.push_back(text.str());
    if (format.align_columns) width = std::max(width, texts.back().size());
  }
  const size_t row = region.extents[0] * info()->num_channels();
  for (size_t i = 1; i <= count; ++i) {
    stream << std::setw(static_cast<int>(width)) << texts[i - 1] << format.element_delim;
    if (i % row == 0) stream << format.row_delim;
    if (i % (row * region.extents[1]) == 0) stream << format.row_delim;
  }
}

void TensorAllocator::init(const TensorInfo& info, size_t alignment) {
  info_ = info;
  borrowed_info_ = nullptr;
  alignment_ = alignment;
}

void TensorAllocator::init(const TensorAllocator& whole, const Coordinates& origin,
                           TensorInfo& part) {
  require(whole.is_allocated(), "init: the tensor to share has no memory");
  TensorInfo parent = whole.info();
  const DataLayout layout = part.data_layout();
  part = SubTensorInfo(&parent, part.tensor_shape(), origin);
  part.set_data_layout(layout);
  memory_ = {whole.memory_, whole.data()};
  capacity_ = whole.capacity_;
  init(part);
}

void TensorAllocator::soft_init(TensorInfo& info, size_t alignment) {
  borrowed_info_ = &info;
  alignment_ = alignment;
}

void TensorAllocator::allocate() {
  const size_t bytes = info().total_size();
  if (lease_) {
    lease_->close(bytes, alignment_);
  } else {
    memory_ = {static_cast<uint8_t*>(Allocator().allocate(bytes, alignment_)), std::free};
  }
  capacity_ = bytes;
  info().set_is_resizable(false);
}

void TensorAllocator::free() {
  memory_.reset();
  lease_.reset();
  capacity_ = 0;
  info().set_is_resizable(true);
}

Status TensorAllocator::import_memory(void* memory) {
  ARM_COMPUTE_RETURN_ERROR_ON_MSG(memory == nullptr, "the memory is null");
  ARM_COMPUTE_RETURN_ERROR_ON_MSG(lease_ != nullptr, "a memory group manages this tensor");
  ARM_COMPUTE_RETURN_ERROR_ON_MSG_VAR(
      alignment_ != 0 && reinterpret_cast<uintptr_t>(memory) % alignment_ != 0,
      "the memory is not aligned to %zu bytes", alignment_);
  memory_ = {std::shared_ptr<uint8_t>(), static_cast<uint8_t*>(memory)};  // owns nothing
  capacity_ = std::numeric_limits<size_t>::max();
  info().set_is_resizable(false);
  return {};
}

uint8_t* TensorAllocator::data() const { return lease_ ? lease_->data() : memory_.get(); }

void TensorAllocator::set_associated_memory_group(IMemoryGroup* group) {
  require(group != nullptr, "the memory group is null");
  if (!group->state_) return;
  require(!lease_ && !memory_, "manage: the tensor already has memory, or a memory group");
  lease_ = std::make_shared<detail::Lease>(group->state_);
}

}  // namespace arm_compute
