#include "graph/control.hpp"

#include <algorithm>
#include <cstring>

#include "core/budget.hpp"
#include "core/buffer.hpp"
#include "core/check.hpp"
#include "core/tensor.hpp"
#include "core/type.hpp"
#include "ops/dispatch.hpp"
#include "ops/rules.hpp"
#include "ops/support/shapes.hpp"

namespace junco {
namespace {

/// A turn takes about as long as so many elements.
constexpr std::int64_t work_of_a_turn = 64;

void check_one(std::string_view role, const TensorType& type, DType dtype) {
  check(type.encoding() == Encoding{dtype} && ops::may_match(type.shape.elements(), 1),
        "{} must be one {}, not {}", role, dtype, type);
}

/// Checks the operands from `first_operand` on against the graph's inputs from `first_input` on.
void check_inputs(const ir::Graph& graph, std::size_t first_input, ops::Operands in,
                  std::size_t first_operand) {
  check(in.size() + first_input == graph.inputs.size() + first_operand,
        "a subgraph has {} inputs, which do not match {} operands", graph.inputs.size(), in.size());
  for (std::size_t i = first_operand; i < in.size(); ++i) {
    const TensorType& expected = graph.type(graph.inputs[i - first_operand + first_input].value);
    check(ops::has(in, i), "operand {} is missing", i);
    check(in[i].type->encoding() == expected.encoding() &&
              are_compatible(in[i].type->shape, expected.shape),
          "operand {} is {}, but a subgraph takes {}", i, *in[i].type, expected);
  }
}

const TensorType& output_type(const ir::Graph& graph, std::size_t index) {
  return graph.type(graph.outputs[index].value);
}

Shape with_first_axis(std::int64_t extent, const Shape& slice) {
  Shape shape = {extent};
  for (const std::int64_t inner : slice) shape.push_back(inner);
  return shape;
}

/// Collects the slices that a Loop's turns give for one of its results.
class SliceStack {
 public:
  /// With no slices, an extent that `declared` leaves open is 0.
  explicit SliceStack(const TensorType& declared) : slice_(declared) {
    for (int axis = 0; axis < slice_.shape.rank(); ++axis) {
      slice_.shape[axis] = std::max<std::int64_t>(slice_.shape[axis], 0);
    }
  }

  void push(const Tensor& slice) {
    if (count_++ == 0) slice_.shape = slice.shape();
    check(slice.shape() == slice_.shape, "slices of shapes {} and {} cannot be stacked",
          slice_.shape, slice.shape());
    if (slice.bytes() == 0) return;
    if (bytes_ + slice.bytes() > capacity_) grow(2 * bytes_ + slice.bytes());
    std::memcpy(elements_.get() + bytes_, slice.data(), slice.bytes());
    bytes_ += slice.bytes();
  }

  Tensor finish() const {
    Tensor stack =
        uninitialized_tensor(with_shape(slice_.encoding(), with_first_axis(count_, slice_.shape)));
    if (bytes_ > 0) std::memcpy(stack.mutable_data(), elements_.get(), bytes_);
    return stack;
  }

 private:
  void grow(std::size_t capacity) {
    Buffer larger = allocate(capacity);
    if (bytes_ > 0) std::memcpy(larger.get(), elements_.get(), bytes_);
    elements_ = std::move(larger);
    capacity_ = capacity;
  }

  TensorType slice_;
  std::int64_t count_ = 0;
  Buffer elements_;
  std::size_t bytes_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace

namespace ops::rules {

template <>
Types infer(const If& op, Operands in) {
  check(has(in, 0), "operand 0 (condition) is missing");
  check_one("the condition", *in[0].type, DType::boolean);
  const ir::Graph& yes = ir::Access::graph_of(op.then_branch);
  const ir::Graph& no = ir::Access::graph_of(op.else_branch);
  check_inputs(yes, 0, in, 1);
  check_inputs(no, 0, in, 1);
  check(!yes.outputs.empty() && yes.outputs.size() == no.outputs.size(),
        "the branches have {} and {} outputs", yes.outputs.size(), no.outputs.size());
  Types types;
  for (std::size_t i = 0; i < yes.outputs.size(); ++i) {
    const TensorType& a = output_type(yes, i);
    const TensorType& b = output_type(no, i);
    check(a.encoding() == b.encoding(), "output {} is {} in one branch and {} in the other", i, a,
          b);
    types.push_back(with_shape(a.encoding(), either(a.shape, b.shape)));
  }
  return types;
}

template <>
std::vector<Tensor> evaluate(const If& op, Tensors in) {
  const Subgraph& branch = in[0].values<bool>()[0] ? op.then_branch : op.else_branch;
  return ir::interpret(ir::Access::graph_of(branch), in.subspan(1));
}

template <>
Types infer(const Loop& op, Operands in) {
  const ir::Graph& body = ir::Access::graph_of(op.body);
  check(op.carried >= 0 && op.carried < std::ssize(body.inputs) &&
            op.carried < std::ssize(body.outputs) && body.outputs.size() > 1,
        "a body of {} inputs and {} outputs cannot carry {} values", body.inputs.size(),
        body.outputs.size(), op.carried);
  if (has(in, 0)) check_one("the limit", *in[0].type, DType::i64);
  if (has(in, 1)) check_one("the condition", *in[1].type, DType::boolean);
  check(body.type(body.inputs[0].value) == TensorType{DType::i64},
        "the body's first input must be an int64 scalar");
  check_one("the body's first output", output_type(body, 0), DType::boolean);
  if (body.inputs.size() > 1 || in.size() > ir::loop_controls)
    check_inputs(body, 1, in, ir::loop_controls);

  Types types;
  for (std::int64_t i = 1; i < std::ssize(body.outputs); ++i) {
    TensorType type = output_type(body, i);
    if (i <= op.carried) {
      const TensorType& taken = body.type(body.inputs[i].value);
      check(type.encoding() == taken.encoding() && are_compatible(type.shape, taken.shape),
            "the body takes carried value {} as {}, but gives {}", i - 1, taken, type);
      type.shape = either(type.shape, in[i + 1].type->shape);
    } else if (type.shape.has_rank()) {
      check<Unsupported>(!type.quantization.axis(), "a stack must have one scale, not be {}", type);
      type.shape = with_first_axis(Shape::unknown, type.shape);
    }
    types.push_back(type);
  }
  return types;
}

template <>
std::vector<Tensor> evaluate(const Loop& op, Tensors in) {
  return ir::run_loop(op, in, [&](Tensors inputs, std::vector<Tensor>& results) {
    // A result may be an input itself, and the turn's number is about to change.
    std::vector<Tensor> own(inputs.begin(), inputs.end());
    own[0] = own[0].clone();
    results = ir::interpret(ir::Access::graph_of(op.body), own);
  });
}

}  // namespace ops::rules

namespace ir {

std::vector<Tensor> interpret(const Graph& graph, List<Tensor> inputs) {
  std::vector<Tensor> values(graph.values.size());
  std::ranges::transform(graph.values, values.begin(), &Value::constant);
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) values[graph.inputs[i].value] = inputs[i];
  for (const Node& node : graph.nodes) {
    std::vector<Tensor> operands(node.inputs.size());
    std::ranges::transform(node.inputs, operands.begin(),
                           [&](ValueId id) { return id == no_value ? Tensor() : values[id]; });
    const std::vector<Tensor> results = ops::evaluate(node.op, operands);
    for (std::size_t i = 0; i < results.size(); ++i) values[node.outputs[i]] = results[i];
  }
  std::vector<Tensor> outputs(graph.outputs.size());
  std::ranges::transform(graph.outputs, outputs.begin(),
                         [&](const Port& port) { return values[port.value]; });
  return outputs;
}

std::vector<Tensor> run_loop(const Loop& loop, ops::Tensors operands, const RunBody& run_body) {
  const Graph& body = Access::graph_of(loop.body);
  const std::int64_t limit =
      ops::has(operands, 0) ? operands[0].values<std::int64_t>()[0] : INT64_MAX;
  bool goes_on = !ops::has(operands, 1) || operands[1].values<bool>()[0];
  std::vector inputs = {Tensor(TensorType{DType::i64})};
  inputs.insert(inputs.end(), operands.begin() + std::min(loop_controls, operands.size()),
                operands.end());
  const std::size_t first_slice = 1 + loop.carried;
  std::vector<SliceStack> stacks;
  for (std::size_t i = first_slice; i < body.outputs.size(); ++i) {
    stacks.emplace_back(output_type(body, i));
  }

  std::vector<Tensor> results;
  bool has_new_shapes = true;
  for (std::int64_t turn = 0; goes_on && turn < limit; ++turn) {
    spend(work_of_a_turn);
    inputs[0].mutable_values<std::int64_t>()[0] = turn;
    with_context([&] { return fmt::format("turn {}", turn); },
                 [&] {
                   if (has_new_shapes) check_inputs(body, 0, ops::operands_of(inputs), 0);
                   run_body(inputs, results);
                 });
    check_one("the body's first output", results[0].type(), DType::boolean);
    goes_on = results[0].values<bool>()[0];
    has_new_shapes = false;
    for (std::size_t i = 1; i < first_slice; ++i) {
      has_new_shapes |= inputs[i].shape() != results[i].shape();
      std::swap(inputs[i], results[i]);
      if (turn == 0) results[i] = {};  // the operand, which is not the loop's to write
    }
    for (std::size_t i = 0; i < stacks.size(); ++i) stacks[i].push(results[first_slice + i]);
  }

  results.assign(inputs.begin() + 1, inputs.begin() + 1 + loop.carried);
  for (const SliceStack& stack : stacks) results.push_back(stack.finish());
  return results;
}

}  // namespace ir
}  // namespace junco
