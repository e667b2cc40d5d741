#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arm_compute/detail/function.h"
#include "arm_compute/src/binding.hpp"
#include "arm_compute/src/data_type.hpp"
#include "arm_compute/src/live_quantization.hpp"
#include "common/src/formula.hpp"

namespace arm_compute::detail {

// Recipes are written in Junco's vocabulary. Where a name is in both, this namespace's wins.
using namespace junco;
using namespace junco::compat;
using junco::TensorType;  // and not the slots of a pack

/// The rank at which a tensor is read. A TensorShape drops its outermost ones, which come back.
struct Rank {
  int least = 1;
  int most = MAX_DIMS;
};
inline Rank exactly(int rank) { return {rank, rank}; }
Rank at_least(std::int64_t rank);

/// Whether Compute Library reads weights that are marked constant once, or in each run anyway.
enum class Reading { once, each_run };

/// Constant weights, as they were first read. Their tensor may be gone by now.
struct Weights {
  /// For `Reading::each_run`: whether the tensor holds other values now. The copy is what makes a
  /// function fast, so it serves until then. A tensor that is freed changes no more.
  bool have_changed();

  const ITensor* tensor;
  TensorInfo info;
  junco::Tensor elements;
  Reading reading;
  std::weak_ptr<const void> lifetime;
  Binding binding;
  /// They have changed, and are an input from now on.
  bool are_given_up = false;
};

/// Thrown before the first run, for a dynamic tensor that has no shape yet.
struct ShapeIsOpen {};

/// Everything that a recipe has made and used.
struct Network {
  /// A tensor's description, as it was or, for an empty output, as it is to become.
  struct Description {
    Operand operand;
    std::string role;
    TensorInfo info;
  };
  /// A tensor whose values shaped the graph.
  struct Setting {
    Binding binding;
    junco::Tensor values;
  };

  Graph graph;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  std::vector<Setting> settings;
  std::vector<Description> seen;
  std::vector<Description> filled_in;
  /// The layout that each tensor had when it was configured. A later label does not count, since
  /// programs relabel a tensor that two functions read in different layouts.
  std::map<const ITensor*, DataLayout> layouts;
  LiveQuantization live;
  /// Whether `update_quantization_parameters` has been called, and whether the recipe asked.
  bool is_updated = false;
  bool asks_for_update = false;
  bool allows_fast_math = false;
  bool needs_fixed_quantization = false;
};

/// What a recipe reads its operands with, and writes its results to. Shapes are reversed on the
/// way, so dimension `d` is axis `-1 - d`. Whatever does not fit throws a junco::Error.
class Builder {
 public:
  /// What may be read: descriptions, constant weights as well, or any values.
  enum class Stage { describe, prepare, run };

  Builder(Stage stage, Network& network, std::deque<Weights>& weights)
      : stage_(stage), network_(network), weights_(weights), emitter_(network.graph) {}

  /// Of a tensor that must have a shape and a type. Empty outputs take after the first of these.
  /// If its quantization is live, the scale here is only a mark.
  const ITensorInfo& info(Operand operand, const std::string& role);
  /// Of an output, which may be empty.
  const ITensorInfo& planned(Operand output, const std::string& role = "output");

  /// A tensor that each run reads: the numbers that it means, or those that it stores. A stored
  /// element of several channels is one wide number, which can only be `moved`.
  Term input(Operand operand, const std::string& role = "input", Rank rank = {});
  Term stored(Operand operand, const std::string& role = "input", Rank rank = {});
  /// As `stored`, but a constant if the tensor's values are marked so.
  Term weights(Operand operand, const std::string& role, Rank rank,
               Reading reading = Reading::once);
  /// Weights as a flat list, or nothing for a null tensor.
  Term biases(Operand operand, Reading reading = Reading::once);
  /// Values that the graph depends on. Before a run, they are not known.
  std::optional<Ints> setting(Operand operand, const std::string& role);
  Term constant(const junco::Tensor& tensor) { return {emitter_, tensor}; }
  /// A scalar that `derive` works out from a tensor's scale and offset: a constant, unless those
  /// are live. The function is compiled again when `dtype` cannot hold it.
  Term from_quantization(Operand operand, const std::string& role, DType dtype,
                         double (*derive)(UniformQuantizationInfo));
  /// For a recipe whose arithmetic depends on which quantizations are equal.
  void fix_quantization() { network_.needs_fixed_quantization = true; }
  /// Whether the program has called `update_quantization_parameters`.
  bool has_updated_quantization() {
    network_.asks_for_update = true;
    return network_.is_updated;
  }
  /// From here on, tensors have two channels, which are an innermost axis.
  void use_complex_numbers(bool are_used = true) { channels_ = are_used ? 2 : 1; }
  /// For weights in a fixed format, which are one run of elements whatever their strides say.
  void ignore_strides(Operand operand) { flat_.push_back(operand.tensor); }
  /// For outputs that are no images. They keep their own layout label, and not the first input's.
  void keep_output_layouts() { keeps_output_layouts_ = true; }
  /// `configure` gives an output at least that many dimensions, even if the last are 1.
  void keep_output_rank(size_t rank) { least_output_rank_ = rank; }
  /// Whether the recipe is only checked, so that the program may still set a quantization.
  bool is_describing() const { return stage_ == Stage::describe; }
  /// Lets the function multiply in bfloat16, if the processor can.
  void allow_fast_math(bool is_allowed) { network_.allows_fast_math = is_allowed; }

  /// What the output says of its encoding, with the rest from `fallback`.
  Encoding encoding_for(Operand output, const Encoding& fallback,
                        const std::string& role = "output");
  /// Checks the output against `value`, or fills it in.
  void output(Operand output, const Term& value, const std::string& role = "output");
  /// The same for stored values of the first input's data type.
  void moved(Operand output, const Term& value, const std::string& role = "output");
  /// The same for stored values of `type`.
  void output_as(Operand output, const Term& value, DataType type,
                 const QuantizationInfo& quantization = {}, const std::string& role = "output");
  /// Writes over a tensor and a border of its padding.
  void overwrite(Operand output, const Term& value, const BorderSize& border,
                 const std::string& role = "output");

 private:
  TensorType stored_type(const ITensorInfo& info, const std::string& role, Rank rank) const;
  Binding binding_of(Operand operand, const std::string& role, const TensorType& type,
                     const BorderSize& border = {}) const;
  Term add_input(Operand operand, const std::string& role, const TensorType& type);
  void write(Operand output, const Term& value, DataType type, const QuantizationInfo& quantization,
             size_t channels, const std::string& role);
  Weights* find_weights(Operand operand) const;
  const ITensorInfo& in_configured_layout(const ITensor* tensor, const ITensorInfo& info);

  Stage stage_;
  Network& network_;
  std::deque<Weights>& weights_;
  Emitter emitter_;
  TensorInfo first_input_;
  std::vector<const ITensor*> flat_;
  std::deque<TensorInfo> amended_;  // descriptions as the recipe is to see them
  bool keeps_output_layouts_ = false;
  size_t least_output_rank_ = 0;
  size_t channels_ = 1;
  size_t packed_channels_ = 1;  // of an element that `stored` has read as one number
};

bool is_empty(const ITensorInfo& info);
/// Junco's extents for a shape, at the rank given.
Ints extents_of(const TensorShape& shape, size_t rank = MAX_DIMS);
/// A negative axis counts back from `rank`. Throws unless the result is a dimension.
int dimension_of(std::int64_t axis, size_t rank = 0);
inline int axis_of(std::int64_t dimension) { return static_cast<int>(-1 - dimension); }

/// Gives stored values the meaning that `info` describes.
Term with_meaning(const Term& stored, const ITensorInfo& info,
                  std::optional<int> channel_axis = {});
/// The bias of a product of these two. It is read in each run where Compute Library does so: if
/// `reading` says so, if it is a float, or if the weights change.
Term bias_of_product(Builder& builder, In biases, const ITensorInfo& input,
                     const ITensorInfo& weights, Reading reading = Reading::once);
/// A scalar of the encoding of `x`, with those bits.
Term element_like(const Term& x, const PixelValue& value);
Unary unary_of(const ActivationLayerInfo& activation);
Term activated(const Term& x, const ActivationLayerInfo& activation);

}  // namespace arm_compute::detail
