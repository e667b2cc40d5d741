#include "graph/symbolic/shape_program.hpp"

#include <algorithm>

#include "junco/error.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

/// Appends the dimensions that `expected` leaves open, if the types are otherwise the same.
bool append_open_dims(const TensorType& expected, const TensorType& found,
                      std::vector<std::int64_t>& symbols) {
  if (found.encoding() != expected.encoding() || found.shape.rank() != expected.shape.rank()) {
    return false;
  }
  for (int axis = 0; axis < found.shape.rank(); ++axis) {
    if (expected.shape[axis] == Shape::unknown) {
      symbols.push_back(found.shape[axis]);
    } else if (expected.shape[axis] != found.shape[axis]) {
      return false;
    }
  }
  return true;
}

struct Interpreter {
  ops::Tensors inputs;
  std::vector<std::int64_t>& symbols;

  bool operator()(const ShapeProgram::ReadDim& read) const {
    symbols.push_back(inputs[read.input].shape()[read.axis]);
    return true;
  }

  bool operator()(const ShapeProgram::ReadElement& read) const {
    symbols.push_back(read_element(inputs[read.input], read.index));
    return true;
  }

  bool operator()(const ShapeProgram::Divide& divide) const {
    const std::optional<std::int64_t> dividend = divide.dividend.try_at(symbols);
    const std::int64_t divisor = divide.divisor.try_at(symbols).value_or(0);
    if (!dividend || *dividend == INT64_MIN || divisor == 0) return false;
    symbols.push_back(*dividend / divisor);
    return true;
  }

  bool operator()(const ShapeProgram::ExpectRank& expect) const {
    return inputs[expect.input].shape().rank() == expect.rank;
  }

  bool operator()(const ShapeProgram::Expect& expect) const {
    using Is = ShapeProgram::Expect::Is;
    const std::optional<std::int64_t> number = expect.dim.try_at(symbols);
    if (!number) return false;
    if (expect.is == Is::at_least) return *number >= expect.number;
    return (*number == expect.number) == (expect.is == Is::equal);
  }

  bool operator()(const ShapeProgram::Call& call) const {
    try {
      return make(call);
    } catch (const BadInput&) {
      return false;  // compiling for these inputs meets the same error, and can name the node
    }
  }

  bool make(const ShapeProgram::Call& call) const {
    const std::size_t count = call.operands.size();
    ops::Types types(count);
    std::vector<Tensor> tensors(count);
    std::vector<ops::Operand> operands(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::optional<Value>& value = call.operands[i];
      if (!value) continue;
      types[i] = type_at(*value, symbols);
      tensors[i] = is_bound(*value) ? tensor_at(types[i], value->symbolic->elements, symbols)
                                    : value->constant;
      operands[i] = {&types[i], tensors[i] ? &tensors[i] : nullptr};
    }
    if (call.gives == ShapeProgram::Call::Gives::dims) {
      return std::ranges::equal(call.results, ops::infer(call.op, operands),
                                [&](const TensorType& expected, const TensorType& found) {
                                  return append_open_dims(expected, found, symbols);
                                });
    }
    const std::vector<Tensor> results = ops::evaluate(call.op, tensors);
    for (const Tensor& result : results) {
      for (std::int64_t i = 0; i < result.elements(); ++i) {
        symbols.push_back(read_element(result, i));
      }
    }
    return std::ranges::equal(call.results, results, {}, {}, &Tensor::type);
  }
};

}  // namespace

bool ShapeProgram::step(const Instruction& instruction, ops::Tensors inputs,
                        std::vector<std::int64_t>& symbols) {
  return std::visit(Interpreter{inputs, symbols}, instruction);
}

bool ShapeProgram::run(ops::Tensors inputs, std::vector<std::int64_t>& symbols) const {
  symbols.clear();
  return std::ranges::all_of(instructions, [&](const Instruction& instruction) {
    return step(instruction, inputs, symbols);
  });
}

}  // namespace junco::ir
