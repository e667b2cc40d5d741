#include "delegate/src/writer.hpp"

#include <algorithm>

#include "delegate/src/parameters.hpp"

namespace armnnDelegate::detail {
namespace {

using flatbuffers::Offset;

schema::TensorType file_type(litert::Type type) {
  using enum schema::TensorType;
  // In the order of `litert::Type`, from `f32` on.
  constexpr schema::TensorType types[] = {
      FLOAT32,   INT32,  UINT8,   INT64,   STRING,     BOOL,   INT16,
      COMPLEX64, INT8,   FLOAT16, FLOAT64, COMPLEX128, UINT64, RESOURCE,
      VARIANT,   UINT32, UINT16,  INT4,    BFLOAT16,   INT2,   UINT4};
  const int number = static_cast<int>(type);
  check(number >= 1 && number <= std::ssize(types), "tensors of type {} are not supported", number);
  return types[number - 1];
}

std::size_t aligned(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  return (bytes + cache_line - 1) / cache_line * cache_line;
}

class Writer {
 public:
  Offset<schema::Subgraph> write_subgraph(const Subgraph& subgraph, const Shapes& shapes);
  std::vector<std::uint8_t> finish(const std::vector<Offset<schema::Subgraph>>& subgraphs);

 private:
  template <class T>
  auto write_list(const litert::Array<T>* array) {
    const std::span<const T> values = litert::items(array);
    return builder_.CreateVector(values.data(), values.size());
  }

  int place_of(int tensor);
  Offset<flatbuffers::Vector<int>> write_places(Indices tensors);
  Offset<schema::Operator> write_operator(const Subgraph& subgraph, const Operator& op);
  Offset<schema::Tensor> write_tensor(const Subgraph& subgraph, int index, const Shapes& shapes);
  Offset<schema::Quantization> write_quantization(const Subgraph& subgraph,
                                                  const litert::Tensor& tensor);
  Offset<schema::Sparsity> write_sparsity(const litert::Sparsity& sparsity);
  std::uint32_t buffer_of(const litert::Tensor& tensor);

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<schema::OperatorCode>> codes_;
  std::vector<std::span<const std::uint8_t>> buffers_;  // from buffer 1 on
  std::map<std::pair<const void*, std::size_t>, std::uint32_t> buffer_at_;
  // The file has only the tensors that are used. These are of the subgraph that is being written.
  Indices tensors_;
  std::map<int, int> places_;
};

int Writer::place_of(int tensor) {
  if (tensor == litert::no_tensor) return tensor;
  const auto [entry, is_new] = places_.emplace(tensor, tensors_.size());
  if (is_new) tensors_.push_back(tensor);
  return entry->second;
}

Offset<flatbuffers::Vector<int>> Writer::write_places(Indices tensors) {
  for (int& tensor : tensors) tensor = place_of(tensor);
  return builder_.CreateVector(tensors);
}

Offset<schema::Operator> Writer::write_operator(const Subgraph& subgraph, const Operator& op) {
  const auto code = static_cast<std::uint32_t>(codes_.size());
  codes_.push_back(schema::CreateOperatorCodeDirect(builder_, 0, op.custom_name.c_str(), op.version,
                                                    op.builtin));
  const WrittenOptions options = write_options(builder_, subgraph, op);
  const bool is_second = options.kind2 != schema::Options2::NONE;
  const auto inputs = write_places(op.inputs);
  const auto outputs = write_places(op.outputs);
  const auto intermediates = write_places(op.intermediates);
  const auto custom = builder_.CreateVector(op.custom_options.data(), op.custom_options.size());
  return schema::CreateOperator(builder_, code, inputs, outputs, options.kind,
                                is_second ? Offset<void>() : options.table, custom, intermediates,
                                0, 0, options.kind2, is_second ? options.table : Offset<void>());
}

Offset<schema::Quantization> Writer::write_quantization(const Subgraph& subgraph,
                                                        const litert::Tensor& tensor) {
  const auto [kind, parameters] = tensor.quantization;
  if (kind == litert::QuantizationKind::none || parameters == nullptr) return {};
  if (kind == litert::QuantizationKind::affine) {
    const auto& affine = *static_cast<const litert::AffineQuantization*>(parameters);
    const std::span<const int> narrow = litert::items(affine.zero_points);
    const auto zero_points =
        builder_.CreateVector(std::vector<std::int64_t>(narrow.begin(), narrow.end()));
    return schema::CreateQuantization(builder_, write_list(affine.scales), zero_points,
                                      schema::QuantizationDetails::NONE, {}, affine.axis);
  }
  check(kind == litert::QuantizationKind::blockwise,
        "only quantization by tensor, by axis and by blocks of the last axis is supported");
  const auto& blocks = *static_cast<const litert::BlockwiseQuantization*>(parameters);
  const auto place_if_constant = [&](int index) {
    const bool is_constant = index >= 0 && std::cmp_less(index, subgraph.context->tensor_count) &&
                             subgraph.tensor(index).allocation == litert::Allocation::constant;
    // Early converters wrote 0 for none.
    check(is_constant || index <= 0, "the scales and zero points of blocks must be constants");
    return is_constant ? place_of(index) : litert::no_tensor;
  };
  const int scales = place_if_constant(blocks.scales_tensor);
  const auto details = schema::CreateBlockwiseQuantization(
      builder_, scales, place_if_constant(blocks.zero_points_tensor), blocks.block_size);
  return schema::CreateQuantization(
      builder_, {}, {}, schema::QuantizationDetails::BlockwiseQuantization, details.Union());
}

Offset<schema::Sparsity> Writer::write_sparsity(const litert::Sparsity& sparsity) {
  const auto write_indices = [&](const litert::Array<int>* array) {
    return schema::CreateInt32Vector(builder_, write_list(array)).Union();
  };
  std::vector<Offset<schema::SparseLevel>> levels;
  for (const litert::SparseLevel& level : std::span(sparsity.levels, sparsity.level_count)) {
    using enum schema::LevelFormat;
    constexpr auto kind = schema::IndexVector::Int32Vector;
    levels.push_back(level.is_compressed != 0
                         ? schema::CreateSparseLevel(builder_, SPARSE_CSR, 0, kind,
                                                     write_indices(level.segments), kind,
                                                     write_indices(level.indices))
                         : schema::CreateSparseLevel(builder_, DENSE, level.dense_size));
  }
  return schema::CreateSparsity(builder_, write_list(sparsity.traversal_order),
                                write_list(sparsity.block_map), builder_.CreateVector(levels));
}

std::uint32_t Writer::buffer_of(const litert::Tensor& tensor) {
  if (tensor.allocation != litert::Allocation::constant || tensor.data == nullptr) return 0;
  const auto [entry, is_new] =
      buffer_at_.emplace(std::pair(tensor.data, tensor.bytes), buffers_.size() + 1);
  if (is_new) buffers_.emplace_back(static_cast<const std::uint8_t*>(tensor.data), tensor.bytes);
  return entry->second;
}

Offset<schema::Tensor> Writer::write_tensor(const Subgraph& subgraph, int index,
                                            const Shapes& shapes) {
  const litert::Tensor& tensor = subgraph.tensor(index);
  const junco::Shape present = shape_of(tensor.dims);
  const auto given = shapes.find(index);
  const junco::Shape open = given != shapes.end() ? given->second
                            : tensor.is_variable  ? present
                                                  : open_shape_of(tensor);
  std::vector<int> signature;
  std::vector<int> extents;
  for (int axis = 0; axis < open.rank(); ++axis) {
    const std::int64_t example = open.rank() == present.rank() ? present[axis] : 1;
    signature.push_back(static_cast<int>(open[axis]));
    extents.push_back(static_cast<int>(open[axis] < 0 ? example : open[axis]));
  }
  const std::string name = tensor.is_variable       ? variable_name(subgraph, index)
                           : tensor.name != nullptr ? tensor.name
                                                    : "";
  const auto quantization = write_quantization(subgraph, tensor);
  const auto sparsity =
      tensor.sparsity != nullptr ? write_sparsity(*tensor.sparsity) : Offset<schema::Sparsity>();
  return schema::CreateTensorDirect(builder_, &extents, file_type(tensor.type), buffer_of(tensor),
                                    name.c_str(), quantization, tensor.is_variable, sparsity,
                                    &signature);
}

Offset<schema::Subgraph> Writer::write_subgraph(const Subgraph& subgraph, const Shapes& shapes) {
  tensors_.clear();
  places_.clear();
  Indices results = subgraph.outputs;
  results.insert(results.end(), subgraph.variables.begin(), subgraph.variables.end());
  const auto inputs = write_places(subgraph.inputs);
  const auto outputs = write_places(results);
  std::vector<Offset<schema::Operator>> operators;
  operators.reserve(subgraph.operators.size());
  for (const Operator& op : subgraph.operators) operators.push_back(write_operator(subgraph, op));
  // The list grows if a tensor's scales are another tensor.
  std::vector<Offset<schema::Tensor>> tensors;
  while (tensors.size() < tensors_.size())
    tensors.push_back(write_tensor(subgraph, tensors_[tensors.size()], shapes));
  return schema::CreateSubgraph(builder_, builder_.CreateVector(tensors), inputs, outputs,
                                builder_.CreateVector(operators));
}

/// The weights follow the FlatBuffer, which could hold only 2 GB of them.
std::vector<std::uint8_t> Writer::finish(const std::vector<Offset<schema::Subgraph>>& subgraphs) {
  const auto code_list = builder_.CreateVector(codes_);
  const auto subgraph_list = builder_.CreateVector(subgraphs);
  // More than the tables that are still to come can take.
  const std::size_t start = aligned(builder_.GetSize() + 64 * (buffers_.size() + 4));
  std::size_t end = start;
  std::vector buffers = {schema::CreateBuffer(builder_)};
  for (const std::span<const std::uint8_t> bytes : buffers_) {
    buffers.push_back(schema::CreateBuffer(builder_, {}, end, bytes.size()));
    end += aligned(bytes.size());
  }
  constexpr std::uint32_t format_version = 3;
  schema::FinishModelBuffer(
      builder_, schema::CreateModel(builder_, format_version, code_list, subgraph_list, {},
                                    builder_.CreateVector(buffers)));

  std::vector<std::uint8_t> file;
  file.reserve(end);
  file.assign(builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize());
  file.resize(start);
  for (const std::span<const std::uint8_t> bytes : buffers_) {
    file.insert(file.end(), bytes.begin(), bytes.end());
    file.resize(aligned(file.size()));
  }
  return file;
}

}  // namespace

std::vector<std::uint8_t> write_file(const Fragment& fragment, const Shapes& shapes) {
  Writer writer;
  std::vector subgraphs = {writer.write_subgraph(fragment.front(), shapes)};
  for (const Subgraph& initializer : std::span(fragment).subspan(1))
    subgraphs.push_back(writer.write_subgraph(initializer, {}));
  return writer.finish(subgraphs);
}

std::string variable_name(const Subgraph& subgraph, int index) {
  const char* name = subgraph.tensor(index).name;
  return fmt::format("{} (tensor {})", name != nullptr ? name : "", index);
}

}  // namespace armnnDelegate::detail
