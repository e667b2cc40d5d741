#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/term.hpp"
#include "formats/tflite/file/file.hpp"

namespace junco::formats::tflite {

/// One operator of the file, as its converter sees it. Its name is that of its first result.
struct Operation : Emitter {
  Operation(Emitter emitter, const schema::Operator& node, const schema::Subgraph& owner)
      : Emitter(std::move(emitter)), source(node), subgraph(owner) {}

  const schema::Operator& source;
  const schema::Subgraph& subgraph;
  /// The shapes that the file declares for `inputs`.
  std::vector<Shape> declared_shapes = {};
  /// The types that the file declares for the results.
  std::vector<TensorType> outputs = {};
  /// Those of the inner results of a quantized recurrent layer.
  std::vector<TensorType> intermediates = {};
  std::span<const std::uint8_t> custom_options = {};
  /// For each operand, what `assign` gave it, or `ir::no_value`.
  mutable std::vector<ir::ValueId> assigned = {};

  /// Gives a new value to an operand that is a variable, for later operators and the next run.
  void assign(std::size_t index, ir::ValueId value) const { assigned[index] = value; }

  /// An operand's extent: the inferred one, else the declared one, else `Shape::unknown`.
  std::int64_t extent(std::size_t index, int axis) const;
  /// The file's description of an operand that is given, and of the first result.
  const schema::Tensor& input_tensor(std::size_t index) const;
  const schema::Tensor& output_tensor() const;
  /// An operand that must stand for real numbers. Only a constant of zeros may lack a scale, or
  /// have one of 0.
  ir::ValueId quantized_input(std::size_t index) const;
  bool has_quantized_input() const;
  /// The operands. If one of them or the result is quantized, each is a `quantized_input`.
  std::vector<ir::ValueId> real_inputs() const;
  /// Those of a Binary, with any integer divisor checked.
  std::vector<ir::ValueId> binary_inputs(BinaryKind kind) const;
  /// For an operator's `output` field: the result's encoding, unless it is the first operand's.
  std::optional<Encoding> output_encoding() const;

  /// Null if the operator has no options. Throws InvalidModel if it has another kind.
  template <class T>
  const T* find_options() const {
    return static_cast<const T*>(options_table(kind_of<T>(), false));
  }
  /// Throws InvalidModel unless the operator has these options.
  template <class T>
  const T& options() const {
    return *static_cast<const T*>(options_table(kind_of<T>(), true));
  }
  /// For an operator that TFLite also runs without options: every field then has its default.
  template <class T>
  const T& options_or_defaults() const {
    const T* found = find_options<T>();
    return found != nullptr ? *found : *static_cast<const T*>(empty_table());
  }

 private:
  static const void* empty_table();
  /// The format has two unions of options.
  template <class T>
  static constexpr auto kind_of() {
    if constexpr (schema::OptionsTraits<T>::enum_value != schema::Options::NONE) {
      return schema::OptionsTraits<T>::enum_value;
    } else {
      return schema::Options2Traits<T>::enum_value;
    }
  }
  const void* options_table(schema::Options kind, bool is_required) const;
  const void* options_table(schema::Options2 kind, bool is_required) const;
};

/// How one builtin becomes nodes. `convert` throws Unsupported for what it cannot express, and
/// leaves the checks of its operands to the nodes that it adds.
struct Converter {
  schema::Builtin builtin;
  Results (*convert)(const Operation&);
  /// This many operands come first and must be given.
  int required_inputs = 1;
  int max_inputs = required_inputs;
  int outputs = 1;                    ///< or `any_number`, for one or more
  std::string_view custom_name = {};  ///< for the builtin CUSTOM
};

// One table for each family of operators.
std::span<const Converter> elementwise_converters();
std::span<const Converter> reduction_converters();
std::span<const Converter> indexing_converters();
std::span<const Converter> gather_converters();
std::span<const Converter> movement_converters();
std::span<const Converter> ordering_converters();
std::span<const Converter> neural_converters();
std::span<const Converter> sampling_converters();
std::span<const Converter> recurrent_converters();
std::span<const Converter> signal_converters();
std::span<const Converter> stablehlo_converters();

/// All of them.
std::span<const Converter> all_converters();

/// Throws Unsupported, with the reason, if the operator has no converter.
const Converter& converter_for(const schema::OperatorCode& code);

Activation activation_of(schema::Activation activation);

/// Adds the nodes that apply a fused activation to `value`, for an operator that cannot hold it.
ir::ValueId activate(const Operation& op, const Activation& activation, ir::ValueId value);

}  // namespace junco::formats::tflite
