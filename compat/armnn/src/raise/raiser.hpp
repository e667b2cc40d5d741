#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "armnn/src/network.hpp"
#include "armnn/src/types.hpp"
#include "common/src/formula.hpp"

// An emitter that makes layers where others make nodes. So a rule may add a layer itself, or write
// its operator as a formula of simpler ones, whose rules then add theirs.
//
// Two kinds of work never become layers. An operator on constants is computed at once. A transpose
// or a change of encoding is only noted, as a view of its operand, until something needs its
// elements. That is how ONNX's `transpose, conv, transpose` becomes one NCHW convolution: the rule
// for conv sees through the first view and gives another, which the second transpose cancels.

namespace armnn::detail::raise {

using junco::DType;
using junco::Ints;
using junco::compose::ints_of;
using junco::compose::no_value;
using junco::compose::Term;
using junco::compose::ValueId;
using Terms = std::vector<Term>;

/// Throws junco::Unsupported with the reason why there is no layer.
template <class... Arguments>
void demand(bool holds, fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  junco::compose::require<junco::Unsupported>(holds, reason, std::forward<Arguments>(arguments)...);
}

/// Throws for an encoding that Arm NN lacks. Outer axes merge until there are at most five.
TensorInfo info_of(const junco::TensorType& type);
Held held_of(const junco::Tensor& tensor);

class Raiser final : public junco::compose::Emitter {
 public:
  explicit Raiser(Network& network) : Emitter({}), network_(network) {}

  junco::TensorType type_of(ValueId id) const override { return items_[id].type; }
  const junco::Tensor* constant_of(ValueId id) const override;
  ValueId add_constant(junco::Tensor tensor) const override;
  ValueId add_scalar(DType dtype, double number) const override;
  junco::compose::Results add_named(const junco::Op& op, junco::List<ValueId> operands,
                                    const std::string& node_name) const override;
  ValueId compute(const junco::Op& op, junco::List<ValueId> operands) const override;

  /// The value that a slot of the network gives.
  Term term_of(OutputSlot& slot, const junco::TensorType& type) const;
  /// Adds what it takes for a slot to give the term.
  OutputSlot& slot_of(const Term& x) const;

  template <class Descriptor>
  Term layer(LayerType type, const Descriptor& descriptor, const Terms& inputs,
             const junco::TensorType& result, const std::vector<Held>& held = {}) const {
    return layer_with(type, std::make_shared<Descriptor>(descriptor), inputs, {result}, held)[0];
  }
  Terms layer_with(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                   const Terms& inputs, const std::vector<junco::TensorType>& results,
                   std::vector<Held> held) const;
  /// An integer bias, for which Junco's graphs need no scales, and Arm NN does.
  Term bias_term(const Held& held) const;

  /// `x`, transposed by `order` and then given the encoding of `type`.
  Term view(const Term& x, const Ints& order, const junco::TensorType& type) const;
  /// Whether `x` is a view that moves the channels of a tensor from the front to the back.
  bool is_channels_first(const Term& x) const;
  /// The encoding in which the elements of `x` already lie in a slot.
  junco::Encoding stored_encoding(const Term& x) const;

 private:
  struct Item {
    junco::TensorType type;
    junco::Tensor constant = {};
    OutputSlot* slot = nullptr;
    // Of a view. Its base is never a view itself.
    ValueId base = no_value;
    Ints order = {};
  };

  Term add_item(Item item) const;
  Term transposed(const Term& x, const Ints& order) const;

  Network& network_;
  mutable std::deque<Item> items_;  // by their ids
};

/// One use of an operator, whose shapes are all static.
struct Use {
  /// `Term{}` for one that is left out.
  Term operator[](std::size_t index) const {
    return index < operands.size() ? operands[index] : Term();
  }
  /// The operand, which must then be a constant, or else the field that it replaces.
  Ints integers(std::size_t index, const Ints& field) const;
  const junco::TensorType& result() const { return results[0]; }
  /// The same elements in the result's shape.
  Term shaped(const Term& x) const { return x.reshape(ints_of(result().shape)); }

  const Raiser& raiser;
  const junco::Op& op;
  Terms operands;
  std::vector<junco::TensorType> results;
};

struct Raising {
  std::size_t op;  ///< its place in junco::Operators
  Terms (*rule)(const Use&);
};

/// For a function of an operator's struct and a Use, which gives a Term or several.
template <class Op, auto rule>
constexpr Raising raising = {junco::Operators::index_of<Op>(),
                             [](const Use& use) { return Terms{rule(*use.op.as<Op>(), use)}; }};

std::span<const Raising> elementwise_raisings();
std::span<const Raising> movement_raisings();
std::span<const Raising> window_raisings();
std::span<const Raising> statistics_raisings();
std::span<const Raising> compound_raisings();

/// With leading axes of 1.
Term with_rank(const Term& x, int rank);
/// Applies an operator's fused activation.
Term activated(const Term& x, const junco::Activation& activation);

template <class Number = unsigned int>
std::vector<Number> narrowed(const Ints& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace armnn::detail::raise
