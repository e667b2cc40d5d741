#include "formats/tflite/file/file.hpp"

#include <algorithm>
#include <bit>

namespace junco::formats::tflite {
namespace {

static_assert(std::endian::native == std::endian::little, "a file's numbers are used in place");

constexpr std::uint32_t format_version = 3;

const schema::Model* verify(std::span<const std::uint8_t> bytes) {
  // A larger file keeps its buffers after the FlatBuffer.
  const std::size_t size = std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  // Each use of a table takes an offset of its own, unless the file is built to waste our time.
  const auto max_tables =
      static_cast<flatbuffers::uoffset_t>(size / sizeof(flatbuffers::uoffset_t));
  constexpr flatbuffers::uoffset_t max_depth = 64;
  flatbuffers::Verifier verifier(bytes.data(), size, max_depth, max_tables);
  check<InvalidModel>(schema::VerifyModelBuffer(verifier),
                      "the TFLite file is truncated or damaged: its tables do not fit its {} bytes",
                      bytes.size());
  return schema::GetModel(bytes.data());
}

}  // namespace

File::File(const Tensor& bytes, FileParts* parts)
    : bytes_(std::make_shared<const Tensor>(bytes)),
      parts_(parts),
      model_(verify(bytes.values<std::uint8_t>())) {
  check<Unsupported>(model_->version() == format_version,
                     "expected version {} of the TFLite format, but found version {}",
                     format_version, model_->version());
}

std::span<const std::uint8_t> File::buffer(std::uint32_t index) const {
  if (index == 0) return {};  // the format reserves it for tensors without data
  const schema::Buffer& buffer = table_at(model_->buffers(), index, "buffer");
  if (buffer.offset() <= 1) return items(buffer.data());
  return appended(buffer.offset(), buffer.size(), fmt::format("buffer {}", index));
}

std::span<const std::uint8_t> File::custom_options(const schema::Operator& op) const {
  if (op.custom_options_offset() <= 1) return items(op.custom_options());
  return appended(op.custom_options_offset(), op.custom_options_size(), "custom_options");
}

std::span<const std::uint8_t> File::appended(std::uint64_t offset, std::uint64_t size,
                                             std::string_view what) const {
  const auto bytes = bytes_->values<std::uint8_t>();
  check<InvalidModel>(
      offset <= bytes.size() && size <= bytes.size() - offset,
      "the file is truncated or damaged: {} has {} bytes at offset {}, and the file has {}", what,
      size, offset, bytes.size());
  return bytes.subspan(offset, size);
}

schema::Builtin builtin_of(const schema::OperatorCode& code) {
  return std::max(code.builtin(), static_cast<schema::Builtin>(code.narrow_builtin()));
}

std::string describe(const schema::OperatorCode& code) {
  const schema::Builtin builtin = builtin_of(code);
  if (builtin != schema::Builtin::CUSTOM) return name_of(builtin, schema::EnumNameBuiltin);
  return fmt::format("custom \"{}\"", flatbuffers::GetString(code.custom_name()));
}

}  // namespace junco::formats::tflite
