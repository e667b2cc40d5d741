#include "delegate/src/parameters.hpp"

#include <array>
#include <cstring>

namespace armnnDelegate::detail {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

/// Reads the fields of one structure of LiteRT's `builtin_op_data.h` in turn. For
/// `struct { bool time_major; int activation; }`, `next<bool, int>()` reads the offsets 0 and 4.
class Fields {
 public:
  explicit Fields(const Operator& op) : bytes_(static_cast<const std::byte*>(op.parameters)) {}

  template <class T>
  T one() {
    constexpr std::size_t alignment = offsetof(Aligned<T>, field);
    offset_ = (offset_ + alignment - 1) / alignment * alignment;
    T field;
    std::memcpy(&field, bytes_ + offset_, sizeof field);
    offset_ += sizeof field;
    return field;
  }

  template <class... Types>
  std::tuple<Types...> next() {
    return {one<Types>()...};
  }

  /// A list with room for eight items, and then their count.
  template <class T>
  auto list(Builder& builder) {
    const auto [items, count] = next<std::array<T, 8>, int>();
    return builder.CreateVector(items.data(), count);
  }

 private:
  template <class T>
  struct Aligned {
    char before;
    T field;
  };

  const std::byte* bytes_;
  std::size_t offset_ = 0;
};

/// LiteRT's enums are ints. A file's are bytes, and count from `first` of LiteRT's.
template <class Enum, int first = 0>
struct Number {
  int number;
  operator Enum() const { return static_cast<Enum>(number - first); }
};

using Fused = Number<schema::Activation>;
using Padded = Number<schema::Padding, 1>;

template <class Table>
WrittenOptions written(flatbuffers::Offset<Table> table) {
  return {schema::OptionsTraits<Table>::enum_value, schema::Options2Traits<Table>::enum_value,
          table.Union()};
}

/// For a structure that starts with fields of these types, which are all of the table's, in its
/// order. `create` is the table's generated function.
template <class... Types, class Create>
WrittenOptions in_order(Builder& builder, const Operator& op, Create create) {
  return written(std::apply([&](Types... fields) { return create(builder, fields...); },
                            Fields(op).next<Types...>()));
}

WrittenOptions conv_3d(Builder& builder, const Operator& op) {
  const auto [padding, stride_w, stride_h, stride_d, dilation_w, dilation_h, dilation_d, fused] =
      Fields(op).next<Padded, int, int, int, int, int, int, Fused>();
  return written(schema::CreateConv3DOptions(builder, padding, stride_d, stride_w, stride_h, fused,
                                             dilation_d, dilation_w, dilation_h));
}

WrittenOptions transpose_conv(Builder& builder, const Operator& op) {
  const auto [padding, stride_w, stride_h, fused] = Fields(op).next<Padded, int, int, Fused>();
  return written(schema::CreateTransposeConvOptions(builder, padding, stride_w, stride_h, fused));
}

WrittenOptions fully_connected(Builder& builder, const Operator& op) {
  // Only the version shows it, since older interpreters have no such field.
  constexpr int version_with_quant_spec = 15;
  check(op.version < version_with_quant_spec, "quant_spec is not supported");
  const auto [fused, format, keeps_axes] =
      Fields(op).next<Fused, Number<schema::WeightsFormat>, bool>();
  return written(schema::CreateFullyConnectedOptions(builder, fused, format, keeps_axes));
}

/// LiteRT has the same for no options as for an empty shape. The latter matters only if there is no
/// shape operand, or if that is a constant placeholder.
WrittenOptions reshape(Builder& builder, const Subgraph& subgraph, const Operator& op) {
  const bool has_shape = std::get<1>(Fields(op).next<std::array<int, 8>, int>()) > 0;
  const bool is_computed = op.inputs.size() > 1 && op.inputs[1] != litert::no_tensor &&
                           subgraph.tensor(op.inputs[1]).allocation != litert::Allocation::constant;
  if (is_computed && !has_shape) return {};
  return written(schema::CreateReshapeOptions(builder, Fields(op).list<int>(builder)));
}

WrittenOptions bucketize(Builder& builder, const Operator& op) {
  const auto [count, boundaries] = Fields(op).next<int, const float*>();
  return written(schema::CreateBucketizeOptions(builder, builder.CreateVector(boundaries, count)));
}

WrittenOptions var_handle(Builder& builder, const Operator& op) {
  const auto [container, name] = Fields(op).next<const char*, const char*>();
  return written(schema::CreateVarHandleOptionsDirect(builder, container, name));
}

WrittenOptions stablehlo_gather(Builder& builder, const Operator& op) {
  Fields fields(op);
  const auto offset_axes = fields.list<std::int64_t>(builder);
  const auto collapsed_axes = fields.list<std::int64_t>(builder);
  const auto indexed_axes = fields.list<std::int64_t>(builder);
  const auto vector_axis = fields.one<std::int64_t>();
  const auto sizes = fields.list<std::int64_t>(builder);
  return written(schema::CreateStablehloGatherOptions(builder, offset_axes, collapsed_axes,
                                                      indexed_axes, vector_axis, sizes));
}

WrittenOptions stablehlo_pad(Builder& builder, const Subgraph& subgraph, const Operator& op) {
  using List = std::array<std::int64_t, 8>;
  const int rank = shape_of(subgraph.tensor(op.inputs.at(0)).dims).rank();
  const auto write = [&](const List& list) { return builder.CreateVector(list.data(), rank); };
  const auto [low, high, interior] = Fields(op).next<List, List, List>();
  return written(
      schema::CreateStablehloPadOptions(builder, write(low), write(high), write(interior)));
}

}  // namespace

WrittenOptions write_options(Builder& b, const Subgraph& subgraph, const Operator& op) {
  using namespace schema;
  using enum Builtin;
  using Byte = Number<std::int8_t>;
  if (op.parameters == nullptr) return {};
  switch (op.builtin) {
    case ADD: return in_order<Fused>(b, op, CreateAddOptions);
    case SUB: return in_order<Fused>(b, op, CreateSubOptions);
    case MUL: return in_order<Fused>(b, op, CreateMulOptions);
    case DIV: return in_order<Fused>(b, op, CreateDivOptions);
    case GELU: return in_order<bool>(b, op, CreateGeluOptions);
    case LEAKY_RELU: return in_order<float>(b, op, CreateLeakyReluOptions);
    case BUCKETIZE: return bucketize(b, op);
    case FAKE_QUANT: return in_order<float, float, int, bool>(b, op, CreateFakeQuantOptions);

    case CONV_2D: return in_order<Padded, int, int, Fused, int, int>(b, op, CreateConv2DOptions);
    case DEPTHWISE_CONV_2D:
      return in_order<Padded, int, int, int, Fused, int, int>(b, op, CreateDepthwiseConv2DOptions);
    case CONV_3D:
    case CONV_3D_TRANSPOSE: return conv_3d(b, op);
    case TRANSPOSE_CONV: return transpose_conv(b, op);
    case FULLY_CONNECTED: return fully_connected(b, op);
    case BATCH_MATMUL: return in_order<bool, bool, bool>(b, op, CreateBatchMatMulOptions);
    case AVERAGE_POOL_2D:
    case L2_POOL_2D:
    case MAX_POOL_2D:
      return in_order<Padded, int, int, int, int, Fused>(b, op, CreatePool2DOptions);
    case RESIZE_BILINEAR: return in_order<bool, bool>(b, op, CreateResizeBilinearOptions);
    case RESIZE_NEAREST_NEIGHBOR:
      return in_order<bool, bool>(b, op, CreateResizeNearestNeighborOptions);

    case SOFTMAX: return in_order<float>(b, op, CreateSoftmaxOptions);
    case L2_NORMALIZATION: return in_order<Fused>(b, op, CreateL2NormOptions);
    case LOCAL_RESPONSE_NORMALIZATION:
      return in_order<int, float, float, float>(b, op, CreateLocalResponseNormalizationOptions);
    case MEAN:
    case SUM:
    case REDUCE_PROD:
    case REDUCE_MAX:
    case REDUCE_MIN:
    case REDUCE_ANY:
    case REDUCE_ALL: return in_order<bool>(b, op, CreateReducerOptions);
    case CUMSUM: return in_order<bool, bool>(b, op, CreateCumsumOptions);
    case REDUCE_WINDOW: return in_order<int>(b, op, CreateReduceWindowOptions);

    case RESHAPE: return reshape(b, subgraph, op);
    case SQUEEZE: return written(CreateSqueezeOptions(b, Fields(op).list<int>(b)));
    case CONCATENATION: return in_order<int, Fused>(b, op, CreateConcatenationOptions);
    case PACK: return in_order<int, int>(b, op, CreatePackOptions);
    case UNPACK: return in_order<int, int>(b, op, CreateUnpackOptions);
    case SPLIT: return in_order<int>(b, op, CreateSplitOptions);
    case SPLIT_V: return in_order<int>(b, op, CreateSplitVOptions);
    case SPACE_TO_DEPTH: return in_order<int>(b, op, CreateSpaceToDepthOptions);
    case DEPTH_TO_SPACE: return in_order<int>(b, op, CreateDepthToSpaceOptions);
    case MIRROR_PAD: return in_order<Number<std::int8_t, 1>>(b, op, CreateMirrorPadOptions);
    case STABLEHLO_PAD: return stablehlo_pad(b, subgraph, op);
    case STRIDED_SLICE:
      return in_order<int, int, int, int, int, bool>(b, op, CreateStridedSliceOptions);
    case REVERSE_SEQUENCE: return in_order<int, int>(b, op, CreateReverseSequenceOptions);

    case GATHER: return in_order<int, int>(b, op, CreateGatherOptions);
    case STABLEHLO_GATHER: return stablehlo_gather(b, op);
    case ONE_HOT: return in_order<int>(b, op, CreateOneHotOptions);
    case SPARSE_TO_DENSE: return in_order<bool>(b, op, CreateSparseToDenseOptions);
    case EMBEDDING_LOOKUP_SPARSE: return in_order<Byte>(b, op, CreateEmbeddingLookupSparseOptions);

    case SVDF: return in_order<int, Fused, bool>(b, op, CreateSVDFOptions);
    case RNN: return in_order<Fused, bool>(b, op, CreateRNNOptions);
    case UNIDIRECTIONAL_SEQUENCE_RNN:
      return in_order<bool, Fused, bool>(b, op, CreateSequenceRNNOptions);
    case BIDIRECTIONAL_SEQUENCE_RNN:
      return in_order<bool, Fused, bool, bool>(b, op, CreateBidirectionalSequenceRNNOptions);
    case LSTM: return in_order<Fused, float, float, Byte, bool>(b, op, CreateLSTMOptions);
    case UNIDIRECTIONAL_SEQUENCE_LSTM:
      return in_order<Fused, float, float, bool, bool, bool>(
          b, op, CreateUnidirectionalSequenceLSTMOptions);
    case BIDIRECTIONAL_SEQUENCE_LSTM:
      return in_order<Fused, float, float, bool, bool, bool>(
          b, op, CreateBidirectionalSequenceLSTMOptions);

    case VAR_HANDLE: return var_handle(b, op);
    case CALL_ONCE: return written(CreateCallOnceOptions(b, op.called));
    default: return {};
  }
}

int initializer_of(const Operator& call_once) { return Fields(call_once).one<int>(); }

}  // namespace armnnDelegate::detail
