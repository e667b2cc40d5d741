#include "formats/onnx/saved/messages.hpp"

#include "core/buffer.hpp"
#include "formats/onnx/file/tensors.hpp"

// The numbers are those of the fields in onnx.proto.

namespace junco::formats::onnx::saved {
namespace {

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), tensor.bytes()};
}

/// Returns the offset, which is aligned for a reader that maps the file.
std::uint64_t append(DataFile& data, const Tensor& tensor) {
  static constexpr char zeros[buffer_alignment] = {};
  const std::uint64_t offset = aligned_size(data.size);
  data.pieces.emplace_back(zeros, offset - data.size);
  data.pieces.push_back(bytes_of(tensor));
  data.tensors.push_back(tensor);
  data.size = offset + tensor.bytes();
  return offset;
}

/// Built apart, since protozero drops a nested message that is empty, as a scalar's shape is.
std::string shape_message(const Shape& shape, const std::vector<std::string>& names) {
  std::string message;
  Writer writer(message);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    std::string dimension;
    if (shape[axis] != Shape::unknown) {
      Writer(dimension).add_int64(1, shape[axis]);
    } else if (axis < std::ssize(names) && !names[axis].empty()) {
      Writer(dimension).add_string(2, names[axis]);
    }
    writer.add_message(1, dimension);
  }
  return message;
}

}  // namespace

void write_text(Writer& parent, int field, std::string_view text) {
  parent.add_bytes(field, text.empty() ? "" : text.data(), text.size());
}

void write_properties(Writer& parent, int field, const proto::Properties& properties) {
  for (const auto& [key, value] : properties) {
    Writer entry(parent, field);
    write_text(entry, 1, key);
    write_text(entry, 2, value);
  }
}

void write_tensor(Writer& parent, int field, std::string_view name, const Tensor& tensor,
                  DataFile* data, const proto::Properties& metadata) {
  Writer message(parent, field);
  for (const std::int64_t extent : tensor.shape()) message.add_int64(1, extent);
  message.add_int64(2, data_type_of(tensor.dtype()));
  if (!name.empty()) write_text(message, 8, name);
  constexpr std::size_t few_bytes = 1024;
  if (data && tensor.bytes() >= few_bytes) {
    const std::string offset = std::to_string(append(*data, tensor));
    const std::string length = std::to_string(tensor.bytes());
    write_properties(message, 13,
                     {{"location", data->location}, {"offset", offset}, {"length", length}});
    message.add_bool(14, true);
  } else {
    write_text(message, 9, bytes_of(tensor));
  }
  write_properties(message, 16, metadata);
}

void write_value_info(Writer& parent, int field, std::string_view name, const TensorType& type,
                      const proto::Properties& metadata,
                      const std::vector<std::string>& axis_names) {
  Writer info(parent, field);
  write_text(info, 1, name);
  {
    Writer any_type(info, 2);
    Writer tensor_type(any_type, 1);
    tensor_type.add_int64(1, data_type_of(type.dtype));
    if (type.shape.has_rank()) tensor_type.add_message(2, shape_message(type.shape, axis_names));
  }
  write_properties(info, 4, metadata);
}

}  // namespace junco::formats::onnx::saved
