#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "armnn/Descriptors.hpp"
#include "armnn/src/types.hpp"
#include "common/src/formula.hpp"
#include "common/src/movement.hpp"

// Each layer as a formula in Junco's operators. A formula throws junco::Error for what breaks its
// layer's rules. It may give its results in any encoding, and they are then converted.

namespace armnn::detail {

using junco::DType;
using junco::Ints;
using junco::compat::Emitter;
using junco::compat::no_value;
using junco::compat::require;
using junco::compat::Term;
using Results = std::vector<Term>;

/// One use of a layer.
struct Call {
  template <class Descriptor>
  const Descriptor& descriptor() const {
    return static_cast<const Descriptor&>(parameters);
  }
  /// `Term{}` for one that is left out.
  Term optional(std::size_t index) const {
    return index < operands.size() ? operands[index] : Term();
  }
  Term operator[](std::size_t index) const;

  /// What the first output is set to, or else the first operand's.
  junco::Encoding encoding() const;
  /// What the first output is set to, as far as it is.
  junco::Shape shape() const;
  /// The first `count` operands, such that an operator can give `encoding()` from them: as they are
  /// if all are quantized or all have one plain type, and otherwise as float32.
  Results alike(std::size_t count) const;
  /// The `output` field for an operator on `x`.
  std::optional<junco::Encoding> output_for(const Term& x) const;
  /// The first operand as the int32 extents of the first output. When they arrive at run time, a
  /// run checks that they are those that the output is set to.
  Term extents() const;

  const BaseDescriptor& parameters;
  /// The input slots, and then the tensors that were passed with the layer.
  std::vector<Term> operands;
  std::vector<TensorInfo> operand_infos;
  std::size_t slots;  ///< how many of the operands are input slots
  std::vector<std::optional<TensorInfo>> outputs;
  std::vector<std::string>& warnings;
  /// Whether CpuRef is the first backend. In a few layers, Arm NN's others give other answers.
  bool is_for_reference = true;
};

struct Rule {
  LayerType type;
  Results (*formula)(const Call&);
  /// Stands in for the operands' types where only shapes are given: f for a float, i for an integer
  /// and b for a bool. The last letter serves the rest.
  std::string_view kinds = "f";
  /// The outputs get the first operand's stored values, whatever scale they are set to.
  bool copies_bytes = false;
};

std::span<const Rule> elementwise_rules();
std::span<const Rule> product_rules();
std::span<const Rule> statistics_rules();
std::span<const Rule> movement_rules();
std::span<const Rule> indexing_rules();
std::span<const Rule> recurrent_rules();
std::span<const Rule> detection_rules();

/// Throws junco::Unsupported for a layer that no backend runs.
const Rule& rule_for(LayerType type);

/// Between the bits that a tensor has in Arm NN and those that `encoding_of` describes, in either
/// direction. They differ only for a negative scale. Layers pass on Arm NN's bits, and formulas see
/// the others.
Term turned(const Term& x, const TensorInfo& info);

/// Whether a depthwise convolution's weights are [M, I, H, W], and not [1, H, W, I * M].
bool has_older_weights(const Call& call);

inline bool is_channels_first(DataLayout layout) {
  return layout == DataLayout::NCHW || layout == DataLayout::NCDHW;
}

/// `body` on the input with its channels last.
template <class Body>
Results on_channels_last(const Term& x, DataLayout layout, const Body& body) {
  const bool is_first = is_channels_first(layout);
  return {junco::compat::from_channels_last(body(junco::compat::to_channels_last(x, is_first)),
                                            is_first)};
}

template <class Numbers>
Ints to_ints(const Numbers& numbers) {
  return {numbers.begin(), numbers.end()};
}

/// The entry of a table that is in the order of an enum.
template <class Entry, class Enum>
Entry choose(Enum value, std::initializer_list<Entry> table) {
  const auto index = static_cast<std::size_t>(value);
  require(index < table.size(), "the descriptor holds the unknown enum value {}",
          static_cast<int>(value));
  return table.begin()[index];
}

}  // namespace armnn::detail
