#include "armnn/src/raise/raiser.hpp"

#include <algorithm>

#include "junco/function.hpp"

namespace armnn::detail::raise {
namespace {

constexpr int most_axes = MaxNumOfTensorDimensions;

const Raising& raising_for(const junco::Op& op) {
  for (const auto raisings : {elementwise_raisings(), movement_raisings(), window_raisings(),
                              statistics_raisings(), compound_raisings()}) {
    const auto found = std::ranges::find(raisings, op.index(), &Raising::op);
    if (found != raisings.end()) return *found;
  }
  throw junco::Unsupported("Arm NN has no such layer");
}

junco::Shape reordered(const junco::Shape& shape, const Ints& order) {
  junco::Shape result;
  for (const std::int64_t axis : order) result.push_back(shape[static_cast<int>(axis)]);
  return result;
}

/// For more axes than a layer takes. Each step brings a run of axes to its place, which is a
/// transpose of four: what comes before, what it passes, the run, and the rest. `order` leaves out
/// the axes of extent 1. The result has the right elements, in any shape.
Term transposed_in_steps(const Term& x, const Ints& order) {
  const junco::Shape shape = x.known_shape();
  const auto elements = [&](auto first, auto last) {
    return reordered(shape, Ints(first, last)).elements();
  };
  Ints now = order;
  std::ranges::sort(now);
  Term y = x;
  while (now != order) {
    const auto [place, wanted] = std::ranges::mismatch(now, order);
    const auto run = std::ranges::find(now, *wanted);
    const auto rest = std::mismatch(run, now.end(), wanted, order.end()).first;
    y = y.reshape({elements(now.begin(), place), elements(place, run), elements(run, rest), -1})
            .transpose({0, 2, 1, 3});
    std::rotate(place, run, rest);
  }
  return y;
}

}  // namespace

TensorInfo info_of(const junco::TensorType& type) {
  std::optional<TensorInfo> info = to_armnn(type);
  demand(info.has_value(), "Arm NN has no {}", to_string(type.dtype));
  const junco::Quantization& quantization = type.quantization;
  if (!quantization) return *info;
  demand(info->IsQuantized() && quantization.block_size() == 0, "Arm NN has no {}",
         to_string(type.encoding()));
  if (!quantization.axis()) return *info;
  const auto offsets = quantization.zero_points();
  demand(type.dtype == DType::i8 && std::ranges::count(offsets, 0) == std::ssize(offsets),
         "in Arm NN, only int8 without zero points has a scale for each channel");
  info->SetDataType(DataType::QSymmS8);
  return *info;
}

Held held_of(const junco::Tensor& tensor) {
  Held held = {info_of(tensor.type()),
               tensor.reinterpret({DType::u8, {static_cast<std::int64_t>(tensor.bytes())}})};
  held.info.SetConstant();
  return held;
}

Term with_rank(const Term& x, int rank) {
  Ints shape = ints_of(x.known_shape());
  shape.insert(shape.begin(), rank - x.rank(), 1);
  return x.reshape(shape);
}

Ints Use::integers(std::size_t index, const Ints& field) const {
  const Term operand = (*this)[index];
  if (!operand) return field;
  const std::optional<Ints> known = operand.known();
  demand(known.has_value(), "its operand {} is known only at run time", index);
  return *known;
}

Term Raiser::add_item(Item item) const {
  items_.push_back(std::move(item));
  return {*this, static_cast<ValueId>(items_.size() - 1)};
}

const junco::Tensor* Raiser::constant_of(ValueId id) const {
  return id != no_value && items_[id].constant ? &items_[id].constant : nullptr;
}

ValueId Raiser::add_constant(junco::Tensor tensor) const {
  return add_item({tensor.type(), tensor});
}

ValueId Raiser::add_scalar(DType dtype, double number) const {
  return Term(*this, junco::Tensor::of<double>({}, {number})).cast(dtype);
}

ValueId Raiser::compute(const junco::Op& op, junco::List<ValueId> operands) const {
  return add_all(op, operands)[0];
}

junco::compose::Results Raiser::add_named(const junco::Op& op, junco::List<ValueId> operands,
                                          const std::string& /*node_name*/) const {
  Use use = {*this, op, {}, {}};
  std::vector<junco::Operand> known;
  std::vector<junco::Tensor> constants;
  bool is_constant = !op.as<junco::Noise>() && !op.as<junco::Custom>();
  for (const ValueId id : operands) {
    use.operands.push_back(id == no_value ? Term() : Term(*this, id));
    constants.push_back(id == no_value ? junco::Tensor() : items_[id].constant);
    const bool varies = id != no_value && !constants.back();
    known.push_back(varies ? junco::Operand(items_[id].type) : junco::Operand(constants.back()));
    is_constant = is_constant && !varies;
    demand(!varies || items_[id].type.shape.is_static(), "an operand's shape is open");
  }
  junco::compose::Results results;
  if (is_constant) {
    for (const junco::Tensor& result : junco::apply_all(op, constants, {.threads = 1})) {
      results.push_back(add_constant(result));
    }
    return results;
  }
  const Raising& found = raising_for(op);
  use.results = junco::result_types(op, known);
  for (const junco::TensorType& type : use.results) {
    demand(type.shape.is_static(), "the shape of its result is known only at run time");
  }
  for (const Term& result : found.rule(use)) results.push_back(result);
  return results;
}

Term Raiser::term_of(OutputSlot& slot, const junco::TensorType& type) const {
  return add_item({.type = type, .slot = &slot});
}

Terms Raiser::layer_with(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                         const Terms& inputs, const std::vector<junco::TensorType>& results,
                         std::vector<Held> held) const {
  const auto check_rank = [&](const junco::Shape& shape) {
    demand(type == LayerType::Reshape || type == LayerType::Cast || shape.rank() <= most_axes,
           "it works on {}, and Arm NN's tensors have at most {} dimensions", to_string(shape),
           most_axes);
  };
  std::vector<OutputSlot*> sources;
  for (const Term& input : inputs) {
    check_rank(input.known_shape());
    sources.push_back(&slot_of(input));
  }
  // Of two reshapes in a row, the second does it all.
  if (type == LayerType::Reshape && sources[0]->owner.type == LayerType::Reshape) {
    sources[0] = sources[0]->owner.inputs[0].source;
  }
  std::vector<std::optional<TensorInfo>> infos;
  for (const junco::TensorType& result : results) {
    check_rank(result.shape);
    infos.emplace_back(info_of(result));
  }
  Layer& added =
      network_.append(type, std::move(descriptor), name, sources, infos, std::move(held));
  Terms terms;
  for (OutputSlot& slot : added.outputs) terms.push_back(term_of(slot, results[slot.index]));
  return terms;
}

Term Raiser::bias_term(const Held& held) const {
  return term_of(network_.append_constant(held), {DType::i32, to_junco(held.info.GetShape())});
}

Term Raiser::view(const Term& x, const Ints& order, const junco::TensorType& type) const {
  const Item& item = items_[x];
  Item seen = {.type = type, .base = x, .order = order};
  if (item.base != no_value) {
    seen.base = item.base;
    for (std::int64_t& axis : seen.order) axis = item.order[axis];
  }
  const bool is_base = std::ranges::is_sorted(seen.order) && type == items_[seen.base].type;
  return is_base ? Term(*this, seen.base) : add_item(seen);
}

bool Raiser::is_channels_first(const Term& x) const { return items_[x].order == Ints{0, 2, 3, 1}; }

junco::Encoding Raiser::stored_encoding(const Term& x) const {
  return items_[items_[x].base == no_value ? ValueId{x} : items_[x].base].type.encoding();
}

Term Raiser::transposed(const Term& x, const Ints& order) const {
  const junco::Shape shape = x.known_shape();
  Ints moving = order;
  std::erase_if(moving, [&](std::int64_t axis) { return shape[static_cast<int>(axis)] == 1; });
  junco::TensorType result = x.type();
  result.shape = reordered(shape, order);
  if (std::ranges::is_sorted(moving)) return x.reshape(ints_of(result.shape));
  if (shape.rank() > most_axes)
    return transposed_in_steps(x, moving).reshape(ints_of(result.shape));
  const std::vector<unsigned int> mappings = narrowed(order);
  const PermutationVector sources(mappings.data(), mappings.size());
  return layer(LayerType::Transpose, TransposeDescriptor(sources), {x}, result);
}

OutputSlot& Raiser::slot_of(const Term& x) const {
  Item& item = items_[x];
  if (item.slot != nullptr) return *item.slot;
  if (item.constant) {
    item.slot = &network_.append_constant(held_of(item.constant));
    return *item.slot;
  }
  Term made = transposed({*this, item.base}, item.order);
  // A Cast keeps the stored values, whatever the scales.
  if (info_of(made.type()) != info_of(item.type)) {
    made = layer(LayerType::Cast, NullDescriptor(), {made}, item.type);
  }
  item.slot = &slot_of(made);
  return *item.slot;
}

}  // namespace armnn::detail::raise
