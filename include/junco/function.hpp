#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "junco/export.hpp"
#include "junco/list.hpp"
#include "junco/op.hpp"
#include "junco/options.hpp"
#include "junco/session.hpp"
#include "junco/tensor.hpp"

// The compute library: single operators, with no model. What breaks an operator's rules throws
// BadInput or Unsupported, and such a call has written nothing.

namespace junco {

/// Runs an operator once. `Tensor{}` stands for an optional operand that is left out.
JUNCO_API Tensor apply(const Op& op, List<Tensor> operands, const Options& options = {});
/// The same for an operator with any number of results.
JUNCO_API std::vector<Tensor> apply_all(const Op& op, List<Tensor> operands,
                                        const Options& options = {});

/// What is known of an operand beforehand.
struct Operand {
  /// An optional operand that is left out.
  Operand() = default;
  /// One that each run is given. Its shape may be partly unknown.
  Operand(TensorType given) : type(std::move(given)) {}
  /// A constant, such as weights.
  Operand(const Tensor& tensor) : constant(tensor) {
    if (tensor) type = tensor.type();
  }

  std::optional<TensorType> type;
  Tensor constant;
};

/// An operator that is prepared once and run many times: a Session of a model with one node. Use
/// one for each thread.
class JUNCO_API Function {
 public:
  /// Copies the constants.
  Function(const Op& op, List<Operand> operands, const Options& options = {});

  /// The operands that a run is given: those that are neither constant nor left out.
  std::span<const Port> inputs() const { return model_.inputs(); }
  std::span<const Port> outputs() const { return model_.outputs(); }

  /// As `Session::run`.
  std::vector<Tensor> run(List<Tensor> inputs) { return session_.run(inputs); }
  void run(List<Tensor> inputs, List<Tensor> outputs) { session_.run(inputs, outputs); }

 private:
  Model model_;
  Session session_;
};

// Questions that run nothing and allocate no tensor. They apply the rules that a run applies.

/// The results' types, as far as they are known. Throws what the call would.
JUNCO_API std::vector<TensorType> result_types(const Op& op, List<Operand> operands);

/// Empty if the call is valid, else the message that it would throw.
JUNCO_API std::optional<std::string> why_invalid(const Op& op, List<Operand> operands);

/// Empty if the call is valid and the backend runs it without falling back on another. A backend
/// decides by the shapes, so they must be static, and operands that decide them must be constants.
JUNCO_API std::optional<std::string> why_unsupported(std::string_view backend, const Op& op,
                                                     List<Operand> operands);

}  // namespace junco
