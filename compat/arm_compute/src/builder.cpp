#include "arm_compute/src/builder.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "common/src/any_quantization.hpp"

namespace arm_compute::detail {
namespace {

TensorShape tensor_shape_of(const Shape& shape, int rank) {
  require(shape.elements() > 0, "the result has no elements");
  TensorShape reversed(1U);
  for (int i = 0; i < rank; ++i) {
    if (shape[i] != 1) reversed.set(dimension_of(rank - 1 - i), shape[i]);
  }
  return reversed;
}

bool is_stored_as(DataType type, const Encoding& encoding) {
  return type != DataType::UNKNOWN && storage_of(type) == encoding.dtype &&
         is_data_type_quantized(type) == static_cast<bool>(encoding.quantization);
}

void require_channels(const ITensorInfo& info, size_t channels, const std::string& role) {
  require(info.num_channels() == channels, "{} must have {} channels, and has {}", role, channels,
          info.num_channels());
}

bool has_scale_of_zero(const ITensorInfo& info) {
  const std::vector<float>& scales = info.quantization_info().scale();
  return scales.size() == 1 && scales[0] == 0;
}

/// A whole element of several channels as one number, if there is such a type.
std::optional<DType> packed_type(const ITensorInfo& info) {
  for (const DType dtype : {DType::u16, DType::u32, DType::u64}) {
    if (info.num_channels() > 1 && info.element_size() == size_of(dtype)) return dtype;
  }
  return {};
}

}  // namespace

bool Weights::have_changed() {
  if (reading == Reading::once || are_given_up) return false;
  if (lifetime.expired() || tensor->buffer() == nullptr) return false;
  const ITensorInfo& now = *tensor->info();
  are_given_up = now.tensor_shape() != info.tensor_shape() || now.data_type() != info.data_type() ||
                 std::memcmp(binding.read().data(), elements.data(), elements.bytes()) != 0;
  if (are_given_up) elements = {};
  return are_given_up;
}

const ITensorInfo& Builder::in_configured_layout(const ITensor* tensor, const ITensorInfo& info) {
  if (tensor == nullptr) return info;
  const DataLayout first = network_.layouts.try_emplace(tensor, info.data_layout()).first->second;
  if (first == info.data_layout()) return info;
  return amended_.emplace_back(info).set_data_layout(first);
}

const ITensorInfo& Builder::planned(Operand output, const std::string& role) {
  require(static_cast<bool>(output), "{} is null", role);
  const Weights* kept = find_weights(output);
  if (kept != nullptr && !kept->are_given_up) return kept->info;
  const ITensorInfo* found = output.tensor != nullptr ? output.tensor->info() : output.description;
  require(found != nullptr, "{} has no description", role);
  if (stage_ != Stage::run && found->is_dynamic() && is_empty(*found)) throw ShapeIsOpen();
  if (std::ranges::count(network_.seen, role, &Network::Description::role) == 0) {
    network_.seen.push_back({output, role, *found});
  }
  if (is_describing() && has_scale_of_zero(*found)) {  // the real one may come before the run
    found = &amended_.emplace_back(*found).set_quantization_info(
        {1, found->quantization_info().uniform().offset});
  }
  const LiveQuantization::Source* source = network_.live.source_of(output.tensor);
  return in_configured_layout(output.tensor, source != nullptr ? source->stand_in : *found);
}

const ITensorInfo& Builder::info(Operand operand, const std::string& role) {
  const ITensorInfo& found = planned(operand, role);
  require(!is_empty(found), "{} must have a shape and a data type", role);
  if (is_empty(first_input_)) first_input_ = found;
  return found;
}

TensorType Builder::stored_type(const ITensorInfo& info, const std::string& role, Rank rank) const {
  require_channels(info, channels_, role);
  const int count = std::clamp(static_cast<int>(info.num_dimensions()), rank.least, rank.most);
  const TensorShape& shape = info.tensor_shape();
  require(shape.total_size_lower(count) == shape.total_size(), "{} must have at most {} dimensions",
          role, count);
  TensorType type = {storage_of(info.data_type()), Shape(extents_of(shape, count))};
  if (channels_ > 1) type.shape.push_back(channels_);
  return type;
}

Binding Builder::binding_of(Operand operand, const std::string& role, const TensorType& type,
                            const BorderSize& border) const {
  return {operand.tensor, role, type, border, std::ranges::count(flat_, operand.tensor) > 0};
}

Term Builder::add_input(Operand operand, const std::string& role, const TensorType& type) {
  network_.inputs.push_back(binding_of(operand, role, storable(type)));
  return emitter_.input(role, type);
}

Term Builder::input(Operand operand, const std::string& role, Rank rank) {
  const ITensorInfo& described = info(operand, role);
  TensorType type = stored_type(described, role, rank);
  type.quantization = encoding_of(described).quantization;
  const Term x = add_input(operand, role, type);
  return is_inverted(described) ? inverted(x) : x;
}

Term Builder::stored(Operand operand, const std::string& role, Rank rank) {
  const ITensorInfo& described = info(operand, role);
  const std::optional<DType> packed = channels_ == 1 ? packed_type(described) : std::nullopt;
  if (!packed) return add_input(operand, role, stored_type(described, role, rank));
  packed_channels_ = described.num_channels();
  const TensorInfo whole(described.tensor_shape(), 1, data_type_of({*packed}));
  return add_input(operand, role, stored_type(whole, role, rank));
}

Weights* Builder::find_weights(Operand operand) const {
  const auto kept = std::ranges::find(weights_, operand.tensor, &Weights::tensor);
  return kept == weights_.end() ? nullptr : &*kept;
}

Term Builder::weights(Operand operand, const std::string& role, Rank rank, Reading reading) {
  const ITensorInfo& described = info(operand, role);
  const TensorType type = stored_type(described, role, rank);
  if (stage_ == Stage::describe || !described.are_values_constant()) {
    return add_input(operand, role, type);
  }
  Weights* kept = find_weights(operand);
  const bool comes_later = reading == Reading::each_run && stage_ == Stage::prepare &&
                           kept == nullptr && operand.tensor->buffer() == nullptr;
  if (comes_later || (kept != nullptr && kept->are_given_up)) return add_input(operand, role, type);
  if (kept == nullptr) {
    Binding binding = binding_of(operand, role, type);
    kept = &weights_.emplace_back(Weights{operand.tensor, described, binding.read(), reading,
                                          operand.tensor->lifetime(),
                                          binding_of(operand, role, type)});
    std::erase_if(network_.seen, [&](const auto& seen) { return seen.role == role; });
    if (reading == Reading::once) operand.tensor->mark_as_unused();
  }
  const Term copied = constant(kept->elements.reinterpret(type));
  kept->elements = *copied.constant();
  return copied;
}

Term Builder::biases(Operand operand, Reading reading) {
  if (!operand) return {};
  const Term list = weights(operand, "biases", {}, reading);
  return list.rank() == 1 ? list : list.reshape({-1});
}

std::optional<Ints> Builder::setting(Operand operand, const std::string& role) {
  const TensorType type = stored_type(info(operand, role), role, {});
  require(type.dtype == DType::i32 || type.dtype == DType::u32, "{} must be S32 or U32", role);
  auto& [binding, values] =
      network_.settings.emplace_back(Network::Setting{{operand.tensor, role, type}, {}});
  if (stage_ != Stage::run) return std::nullopt;
  values = binding.read().clone();
  const auto* first = static_cast<const int32_t*>(values.data());
  return Ints(first, first + values.elements());
}

Term Builder::from_quantization(Operand operand, const std::string& role, DType dtype,
                                double (*derive)(UniformQuantizationInfo)) {
  if (const LiveQuantization::Source* source = network_.live.source_of(operand.tensor)) {
    return network_.live.add_scalar(emitter_, dtype, [=] { return derive(source->now); });
  }
  return Term::scalar(emitter_, dtype, derive(info(operand, role).quantization_info().uniform()));
}

Encoding Builder::encoding_for(Operand output, const Encoding& fallback, const std::string& role) {
  const ITensorInfo& given = planned(output, role);
  const DataType type =
      given.data_type() != DataType::UNKNOWN ? given.data_type() : data_type_of(fallback);
  if (given.quantization_info().empty() && is_stored_as(type, fallback)) return fallback;
  return encoding_of(type, given.quantization_info());
}

void Builder::output(Operand output, const Term& value, const std::string& role) {
  const Encoding encoding = value.encoding();
  DataType type = planned(output, role).data_type();
  if (!is_stored_as(type, encoding)) type = first_input_.data_type();
  if (!is_stored_as(type, encoding)) type = data_type_of(encoding);
  QuantizationInfo quantization;
  if (encoding.quantization) {
    const std::span<const float> scales = encoding.quantization.scales();
    quantization = {{scales.begin(), scales.end()}, {encoding.quantization.zero_point()}};
  }
  output_as(output, value, type, quantization, role);
}

void Builder::moved(Operand output, const Term& value, const std::string& role) {
  const size_t channels = packed_channels_ > 1 ? first_input_.num_channels() : channels_;
  write(output, value, first_input_.data_type(), first_input_.quantization_info(), channels, role);
}

void Builder::output_as(Operand output, const Term& value, DataType type,
                        const QuantizationInfo& quantization, const std::string& role) {
  require(packed_channels_ == 1, "the inputs must have 1 channel, and one has {}",
          packed_channels_);
  write(output, value, type, quantization, channels_, role);
}

void Builder::write(Operand output, const Term& value, DataType type,
                    const QuantizationInfo& quantization, size_t channels,
                    const std::string& role) {
  const ITensorInfo& given = planned(output, role);
  TensorShape shape = tensor_shape_of(value.known_shape(), value.rank() - (channels_ > 1 ? 1 : 0));
  const bool has_type = given.data_type() != DataType::UNKNOWN;
  require(!has_type || given.data_type() == type, "{} must be {}", role,
          string_from_data_type(type));
  require(given.tensor_shape().total_size() == 0 || std::ranges::equal(given.tensor_shape(), shape),
          "{} must have the shape {}", role, text_of(shape));
  shape.set_num_dimensions(std::max<size_t>(shape.num_dimensions(), least_output_rank_));
  bool inverts = is_inverted(given);
  if (is_empty(given)) {
    require(stage_ == Stage::describe, "{} has become empty since configure", role);
    const DataLayout layout = (keeps_output_layouts_ ? given : first_input_).data_layout();
    TensorInfo filled(shape, channels, type, layout);
    const QuantizationInfo& own = given.quantization_info();
    filled.set_quantization_info(own.empty() ? quantization : own);
    network_.filled_in.push_back({output, role, filled});
    inverts = is_inverted(filled);
  } else {
    require_channels(given, channels, role);
    if (is_describing() && given.num_dimensions() < least_output_rank_) {
      network_.filled_in.push_back({output, role, TensorInfo(given).set_tensor_shape(shape)});
    }
  }
  overwrite(output, inverts && value.encoding().quantization ? inverted(value) : value, {}, role);
}

void Builder::overwrite(Operand output, const Term& value, const BorderSize& border,
                        const std::string& role) {
  network_.outputs.push_back(binding_of(output, role, storable(value.type()), border));
  if (emitter_.has_strays()) fix_quantization();  // their formulas have the scales built in
  emitter_.graph.output(role, emitter_.value_of(value));
}

Rank at_least(std::int64_t rank) {
  require(rank <= std::int64_t{MAX_DIMS}, "a tensor has at most 6 dimensions, not {}", rank);
  return {static_cast<int>(std::max<std::int64_t>(rank, 1))};
}

bool is_empty(const ITensorInfo& info) {
  return info.tensor_shape().total_size() == 0 || info.data_type() == DataType::UNKNOWN;
}

Ints extents_of(const TensorShape& shape, size_t rank) {
  return {std::reverse_iterator(shape.begin() + rank), std::reverse_iterator(shape.begin())};
}

int dimension_of(std::int64_t axis, size_t rank) {
  const std::int64_t dimension = axis < 0 ? axis + static_cast<std::int64_t>(rank) : axis;
  require(dimension >= 0 && dimension < std::int64_t{MAX_DIMS}, "there is no dimension {}", axis);
  return static_cast<int>(dimension);
}

Term with_meaning(const Term& stored, const ITensorInfo& info, std::optional<int> channel_axis) {
  const Encoding encoding = encoding_of(info, channel_axis);
  if (!encoding.quantization) return stored;
  return (is_inverted(info) ? ~stored : stored).then(Reinterpret{encoding});
}

Term bias_of_product(Builder& builder, In biases, const ITensorInfo& input,
                     const ITensorInfo& weights, Reading reading) {
  const bool is_packed = is_data_type_quantized(input.data_type()) && weights.are_values_constant();
  const Term list = builder.biases(biases, is_packed ? reading : Reading::each_run);
  return list && is_inverted(input) != is_inverted(weights) ? -list : list;
}

Term element_like(const Term& x, const PixelValue& value) {
  const junco::Tensor element({x.dtype()});
  std::memcpy(element.mutable_data(), &value.value, element.bytes());
  const Term bits(x.emitter(), element);
  return x.encoding().quantization ? bits.then(Reinterpret{x.encoding()}) : bits;
}

Unary unary_of(const ActivationLayerInfo& activation) {
  const float a = activation.a();
  const float b = activation.b();
  switch (activation.activation()) {
    case ActivationFunction::LOGISTIC: return {UnaryKind::sigmoid};
    case ActivationFunction::TANH:
      return a == 1 && b == 1 ? Unary{UnaryKind::tanh} : Unary{UnaryKind::scaled_tanh, a, b};
    case ActivationFunction::RELU:
      return {UnaryKind::clamp, 0, std::numeric_limits<float>::infinity()};
    case ActivationFunction::BOUNDED_RELU: return {UnaryKind::clamp, std::min(a, 0.0F), a};
    case ActivationFunction::LU_BOUNDED_RELU: return {UnaryKind::clamp, std::min(a, b), a};
    case ActivationFunction::LEAKY_RELU: return {UnaryKind::leaky_relu, a};
    case ActivationFunction::SOFT_RELU: return {UnaryKind::softplus};
    case ActivationFunction::ELU: return {UnaryKind::elu, a};
    case ActivationFunction::ABS: return {UnaryKind::abs};
    case ActivationFunction::SQUARE: return {UnaryKind::square};
    case ActivationFunction::SQRT: return {UnaryKind::sqrt};
    case ActivationFunction::LINEAR: return {UnaryKind::linear, a, b};
    case ActivationFunction::IDENTITY: return {UnaryKind::identity};
    case ActivationFunction::HARD_SWISH: return {UnaryKind::hard_swish};
    case ActivationFunction::SWISH: return {UnaryKind::swish, a};
    case ActivationFunction::GELU: return {UnaryKind::gelu};
  }
  throw BadInput("there is no such activation function");
}

Term activated(const Term& x, const ActivationLayerInfo& activation) {
  return activation.enabled() ? x.then(unary_of(activation)) : x;
}

}  // namespace arm_compute::detail
