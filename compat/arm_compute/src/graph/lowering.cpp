#include "arm_compute/src/graph/lowering.hpp"

#include <algorithm>
#include <map>
#include <set>

// Each node's recipe makes a fragment, which is copied into one graph. Junco fuses a convolution
// and an activation only if nothing lies between them, so the work here is to leave no seams:
//
// - Recipes choose a tensor's rank. A convolution gives [1,H,W,C], which an activation alone would
//   read as [H,W,C]. So nodes that work at any rank are shown the one that their input has.
// - Successive Reshapes become one, or none.
// - F16 tensors are F32 between the layers, where each recipe would otherwise cast twice.

namespace arm_compute::graph {
namespace {

using junco::TensorType;
using junco::Value;

bool works_at_any_rank(NodeType type) {
  using enum NodeType;
  const auto types = {ActivationLayer, EltwiseLayer,     UnaryEltwiseLayer, PReluLayer,
                      SoftmaxLayer,    L2NormalizeLayer, ConcatenateLayer,  SplitLayer,
                      SliceLayer,      PadLayer,         PermuteLayer,      ChannelShuffleLayer,
                      PrintLayer};
  return std::ranges::count(types, type) > 0;
}

bool is_source(const INode& node) { return node.num_inputs() == 0; }
bool shows_its_input(const INode& node) {
  return node.type() == NodeType::Output || node.type() == NodeType::PrintLayer;
}

/// What may be an image gets its batch back.
int usual_rank(const TensorShape& shape) {
  const int rank = static_cast<int>(shape.num_dimensions());
  return rank == 3 ? 4 : rank;
}

std::vector<TensorDescriptor> widened(std::vector<TensorDescriptor> descriptors) {
  for (TensorDescriptor& descriptor : descriptors) {
    if (descriptor.data_type == DataType::F16) descriptor.data_type = DataType::F32;
  }
  return descriptors;
}

size_t position_of(const detail::Binding& binding,
                   const std::vector<arm_compute::Tensor>& tensors) {
  return static_cast<const arm_compute::Tensor*>(binding.tensor) - tensors.data();
}

ITensorHandle& with_memory(Tensor& tensor) {
  configure_tensor(&tensor);
  if (tensor.handle()->tensor().buffer() == nullptr) tensor.handle()->allocate();
  return *tensor.handle();
}

class Lowering {
 public:
  explicit Lowering(Graph& source) : source_(source) {}

  Lowered run() {
    read_sources();
    for (const NodeID id : dfs(source_)) {
      const INode& node = *source_.node(id);
      if (shows_its_input(node)) show(*node.input_edge(0));
      if (!is_source(node) && node.num_outputs() > 0) add(node);
    }
    result_.precision = precision();
    return std::move(result_);
  }

 private:
  /// In the order in which they were added, since accessors may take turns at one file.
  void read_sources() {
    for (const auto& node : source_.nodes()) {
      if (!node || !is_source(*node)) continue;
      const bool is_constant = node->type() == NodeType::Const;
      if (is_constant && node->output_edges().empty()) continue;
      with_memory(*node->output(0));
      if (is_constant) node->output(0)->call_accessor();
    }
  }

  void add(const INode& node) {
    std::vector<TensorDescriptor> inputs = widened(inputs_of(node));
    if (works_at_any_rank(node.type())) {
      const int rank = greatest_input_rank(node);
      for (TensorDescriptor& input : inputs) input.shape.set_num_dimensions(rank);
    }
    const Fragment fragment(node, inputs, widened(outputs_of(node)));
    const detail::Network& network = fragment.network;
    name_ = node.name().empty() ? title_of(node) : node.name();

    std::map<Value, Value> copies = {{Value(), Value()}};
    const std::vector<Value> reads = network.graph.input_values();
    for (size_t i = 0; i < reads.size(); ++i) {
      const Edge& edge = *node.input_edge(position_of(network.inputs[i], fragment.inputs));
      copies[reads[i]] = read(edge, network.graph.type(reads[i]));
    }
    const std::vector<Value> writes = copy_nodes(network.graph, copies);
    for (size_t i = 0; i < writes.size(); ++i) {
      if (network.outputs[i].tensor == &fragment.rows) {
        row_counts_[node.output_id(0)] = writes[i];
      } else {
        hold(*node.output(position_of(network.outputs[i], fragment.outputs)), writes[i]);
      }
    }
    if (node.type() == NodeType::ConvolutionLayer || node.type() == NodeType::FullyConnectedLayer) {
      fast_math_votes_.insert(network.allows_fast_math);
    }
  }

  int greatest_input_rank(const INode& node) const {
    int rank = 1;
    for (size_t i = 0; i < node.num_inputs(); ++i) {
      const auto held = values_.find(node.input_id(i));
      rank = std::max(rank, held != values_.end() ? shape_of(held->second).rank()
                                                  : usual_rank(node.input(i)->desc().shape));
    }
    return rank;
  }

  /// `copies` has the fragment's inputs. Returns its outputs.
  std::vector<Value> copy_nodes(const junco::Graph& fragment, std::map<Value, Value>& copies) {
    const auto copies_of = [&](std::vector<Value> values) {
      for (Value& value : values) {
        if (!copies.contains(value)) copies[value] = graph_.constant(fragment.elements(value));
        value = copies[value];
      }
      return values;
    };
    for (const junco::Graph::Node& node : fragment.nodes()) {
      const std::vector<Value> operands = copies_of(node.operands);
      const junco::Shape shape = fragment.type(node.results[0]).shape;
      const bool is_fixed_reshape =
          node.op.as<junco::Reshape>() && shape.is_static() && shape.rank() > 0;
      const std::vector<Value> results = is_fixed_reshape
                                             ? std::vector{reshaped(operands[0], shape)}
                                             : graph_.add_all(node.op, operands, name_);
      for (size_t i = 0; i < results.size(); ++i) copies[node.results[i]] = results[i];
    }
    return copies_of(fragment.output_values());
  }

  /// The edge's tensor as `type`, which differs at most in its rank and its quantization.
  Value read(const Edge& edge, const TensorType& type) {
    if (!values_.contains(edge.tensor_id())) values_[edge.tensor_id()] = declare(edge, type);
    const Value value = reshaped(values_[edge.tensor_id()], type.shape);
    if (graph_.type(value) == type) return value;
    return graph_.add(junco::Reinterpret{type.encoding()}, {value}, name_);
  }

  /// An input or a constant gets the type that its first reader wants.
  Value declare(const Edge& edge, TensorType type) {
    Tensor& tensor = *edge.tensor();
    const bool is_half = tensor.desc().data_type == DataType::F16;
    if (is_half) type.dtype = junco::DType::f16;
    detail::Binding binding = {&tensor.handle()->tensor(), port_name(edge), type};
    Value value;
    if (edge.producer()->type() == NodeType::Const) {
      value = graph_.constant(binding.read());
      release(*edge.producer());
    } else {
      value = graph_.input(binding.role, type);
      result_.inputs.push_back(std::move(binding));
    }
    return is_half ? graph_.add(junco::Cast{junco::DType::f32}, {value}, name_) : value;
  }

  void release(const INode& constant) const {
    for (const NodeIdxPair reader : get_driving_nodes(constant)) {
      if (shows_its_input(*source_.node(reader.node_id))) return;
    }
    ITensorHandle& handle = *constant.output(0)->handle();
    handle.tensor().mark_as_unused();
    handle.release_if_unused();
  }

  /// Keeps a node's result, from before any Reshapes that only add or drop outermost ones.
  void hold(const Tensor& tensor, Value value) {
    const TensorShape& shape = tensor.desc().shape;
    const auto at_rank = [&](int rank) { return junco::Shape(detail::extents_of(shape, rank)); };
    const junco::Shape before = shape_of(origin_of(value));
    const bool suits = before.has_rank() && before.rank() >= 1 &&
                       before.rank() <= std::max(4, usual_rank(shape)) &&
                       before == at_rank(before.rank());
    values_[tensor.id()] = reshaped(value, suits ? before : at_rank(usual_rank(shape)));
  }

  /// Makes each run write the edge's tensor to its handle. That of a source has it already.
  void show(const Edge& edge) {
    Tensor& tensor = *edge.tensor();
    if (is_source(*edge.producer()) || !shown_.insert(tensor.id()).second) return;
    Value value = values_.at(tensor.id());
    if (tensor.desc().data_type == DataType::F16)
      value = graph_.add(junco::Cast{junco::DType::f16}, {value});
    ITensor& memory = with_memory(tensor).tensor();
    write(memory, port_name(edge), value);
    if (!row_counts_.contains(tensor.id())) return;
    auto count = std::make_unique<arm_compute::Tensor>();
    count->allocator()->init(TensorInfo(TensorShape(1), 1, DataType::U32));
    count->allocator()->allocate();
    write(*count, "rows of " + port_name(edge), row_counts_[tensor.id()]);
    result_.partly_filled.push_back({&memory, std::move(count)});
  }

  void write(const ITensor& tensor, const std::string& name, Value value) {
    graph_.output(name, value);
    result_.outputs.push_back({&tensor, name, graph_.type(value)});
  }

  static std::string port_name(const Edge& edge) {
    return fmt::format("tensor {} of {}", edge.tensor_id(), title_of(*edge.producer()));
  }

  Value reshaped(Value value, const junco::Shape& shape) {
    if (shape_of(value) == shape) return value;
    const Value origin = origin_of(value);
    if (shape_of(origin) == shape) return origin;
    const Value result = graph_.add(junco::Reshape{detail::ints_of(shape)}, {origin}, name_);
    origins_[result] = origin;
    return result;
  }

  Value origin_of(Value value) const {
    return origins_.contains(value) ? origins_.at(value) : value;
  }
  junco::Shape shape_of(Value value) const { return graph_.type(value).shape; }

  /// A model has one precision, so every layer must allow it.
  std::string precision() const {
    std::set<DataType> types;
    for (const auto& tensor : source_.tensors()) types.insert(tensor->desc().data_type);
    if (types.contains(DataType::F16) && !types.contains(DataType::F32)) return "f16";
    return fast_math_votes_ == std::set{true} ? "bf16" : "f32";
  }

  Graph& source_;
  Lowered result_;
  junco::Graph& graph_ = result_.graph;
  std::string name_;  // of the node that is being added
  std::map<TensorID, Value> values_;
  std::map<TensorID, Value> row_counts_;
  std::map<Value, Value> origins_;  // of each Reshape
  std::set<TensorID> shown_;
  std::set<bool> fast_math_votes_;
};

}  // namespace

Lowered lower(Graph& graph) { return Lowering(graph).run(); }

}  // namespace arm_compute::graph
