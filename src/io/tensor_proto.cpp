#include "io/tensor_proto.hpp"

#include "formats/onnx/file/tensors.hpp"

namespace junco::io {

NamedTensor read_tensor_proto(Bytes file, const std::filesystem::path& path) {
  namespace onnx = formats::onnx;
  onnx::proto::Tensor message;
  try {
    message = onnx::proto::parse_tensor(as_text(file));
  } catch (const InvalidModel& error) {
    fail("expected a TensorProto, but {}", error.what());
  }
  // Those messages keep their tensors under the number that a tensor has for its segment.
  check(!message.is_segment, "expected a TensorProto, found a sequence or an optional value");
  onnx::ExternalData beside({.file = {}, .path = path});
  return {std::string(message.name), onnx::read_constant(message, beside)};
}

}  // namespace junco::io
