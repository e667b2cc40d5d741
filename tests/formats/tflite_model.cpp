#include "formats/tflite_model.hpp"

#include <algorithm>
#include <map>

#include "formats/read.hpp"

namespace junco::test {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

schema::TensorType file_type(DType dtype) {
  using enum schema::TensorType;
  const std::map<DType, schema::TensorType> types = {
      {DType::f32, FLOAT32}, {DType::f16, FLOAT16}, {DType::i8, INT8},   {DType::u8, UINT8},
      {DType::i16, INT16},   {DType::i32, INT32},   {DType::i64, INT64}, {DType::boolean, BOOL}};
  return types.at(dtype);
}

auto write(Builder& builder, const FileTensor& tensor) {
  const auto quantization = schema::CreateQuantizationDirect(
      builder, &tensor.scales, &tensor.zero_points,
      schema::QuantizationDetails{tensor.details_type}, 0, tensor.axis);
  return schema::CreateTensorDirect(builder, &tensor.shape, tensor.type, tensor.buffer,
                                    tensor.name.c_str(), quantization, tensor.is_variable, 0,
                                    &tensor.signature, tensor.external_buffer);
}

auto write(Builder& builder, const FileBuffer& buffer) {
  return schema::CreateBufferDirect(builder, &buffer.data, buffer.offset, buffer.size);
}

auto write(Builder& builder, const FileCode& code) {
  return schema::CreateOperatorCodeDirect(builder, code.narrow_builtin, code.custom_name.c_str(), 1,
                                          code.builtin);
}

auto write(Builder& builder, const FileOperator& op) {
  const auto options = op.options.write ? op.options.write(builder) : 0;
  return schema::CreateOperatorDirect(builder, op.code_index, &op.inputs, &op.outputs,
                                      op.options.kind, options, &op.custom_options);
}

template <class T>
auto write_all(Builder& builder, const std::vector<T>& items) {
  std::vector<decltype(write(builder, items[0]))> tables;
  tables.reserve(items.size());
  for (const T& item : items) tables.push_back(write(builder, item));
  return tables;
}

}  // namespace

std::int32_t TfliteModel::declare(const TensorType& type) {
  const auto index = static_cast<std::int32_t>(tensors.size());
  FileTensor tensor{"t" + std::to_string(index), file_type(type.dtype)};
  tensor.shape.assign(type.shape.begin(), type.shape.end());
  if (!type.shape.is_static()) tensor.signature = tensor.shape;
  std::ranges::replace(tensor.shape, -1, 1);
  const Quantization& quantization = type.quantization;
  tensor.scales.assign(quantization.scales().begin(), quantization.scales().end());
  tensor.zero_points.assign(quantization.zero_points().begin(), quantization.zero_points().end());
  tensor.axis = quantization.axis().value_or(0);
  tensors.push_back(tensor);
  return index;
}

std::int32_t TfliteModel::input(const TensorType& type) {
  return inputs.emplace_back(declare(type));
}

std::int32_t TfliteModel::constant(const Tensor& tensor) {
  const std::int32_t index = declare(tensor.type());
  const auto* data = static_cast<const std::uint8_t*>(tensor.data());
  tensors[index].buffer = static_cast<std::uint32_t>(buffers.size());
  buffers.push_back({Bytes(data, data + tensor.bytes())});
  return index;
}

std::int32_t TfliteModel::add(schema::Builtin builtin, Int32s operands, const TensorType& result,
                              FileOptions options) {
  outputs = {declare(result)};
  operators.push_back(
      {static_cast<std::uint32_t>(codes.size()), std::move(operands), outputs, std::move(options)});
  codes.push_back({builtin});
  return outputs[0];
}

Bytes TfliteModel::bytes() const {
  Builder builder;
  const auto code_tables = write_all(builder, codes);
  const auto buffer_tables = write_all(builder, buffers);
  const auto tensor_tables = write_all(builder, tensors);
  const auto operator_tables = write_all(builder, operators);
  const std::vector subgraphs = {
      schema::CreateSubgraphDirect(builder, &tensor_tables, &inputs, &outputs, &operator_tables)};
  schema::FinishModelBuffer(builder, schema::CreateModelDirect(builder, version, &code_tables,
                                                               has_subgraph ? &subgraphs : nullptr,
                                                               nullptr, &buffer_tables));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

ir::Graph TfliteModel::read() const { return read_bytes(bytes()); }

ir::Graph read_bytes(const Bytes& bytes) {
  return formats::read_model({Tensor::of<std::uint8_t>({std::ssize(bytes)}, bytes)}).at(0);
}

}  // namespace junco::test
