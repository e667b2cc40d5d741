#include "formats/onnx/scope.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "formats/common.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/order.hpp"
#include "formats/onnx/packed_integers.hpp"
#include "formats/ranks.hpp"

namespace junco::formats::onnx {
namespace {

void import_opsets(const std::vector<proto::Opset>& imports, ByName<std::int64_t>& opsets) {
  for (const auto& [domain, version] : imports) opsets[domain] = 0;
  for (const auto& [domain, version] : imports) opsets[domain] = std::max(opsets[domain], version);
}

const ScopedConverter& scoped_converter(const Converter& form) {
  for (const auto family : scoped_families()) {
    for (const ScopedConverter& converter : family) {
      if (converter.form.op_type == form.op_type && converter.form.since == form.since)
        return converter;
    }
  }
  fail<Unsupported>("the operator is not implemented");
}

const proto::Function* find_function(const proto::Model& model, const proto::Node& node) {
  const auto found = std::ranges::find_if(model.functions, [&](const proto::Function& function) {
    return function.name == node.op_type && function.domain == node.domain &&
           function.overload == node.overload;
  });
  return found == model.functions.end() ? nullptr : &*found;
}

Results add_custom(const Operation& op, std::span<const Custom> operators) {
  const Custom* custom = find_operator(operators, full_type(op.source));
  if (!custom) custom = find_operator(operators, op.source.op_type);
  check<Unsupported>(custom != nullptr || op.source.domain != "com.microsoft.nchwc",
                     "ONNX Runtime wrote this operator for one processor: use the original model, "
                     "or save it at the level ORT_ENABLE_EXTENDED");
  check<Unsupported>(custom != nullptr, "the operator is not implemented");
  std::vector<Attribute> attributes;
  attributes.reserve(op.source.attributes.size());
  for (const proto::Attribute& attribute : op.source.attributes) {
    attributes.push_back({std::string(attribute.name), value_of(attribute, op.files)});
  }
  Results results = op.add_custom(*custom, std::move(attributes));
  for (ir::ValueId& result : results) result = op.with_quantization(result, {});
  return results;
}

}  // namespace

Item Item::sequence(Results tensors) {
  Item item(ir::no_value);
  item.kind = Kind::sequence;
  item.values = std::move(tensors);
  return item;
}

ir::ValueId Item::tensor() const {
  check<Unsupported>(kind == Kind::tensor, "expected a tensor, but found {}",
                     is_sequence() ? "a sequence" : "no value");
  return values[0];
}

const Results& Item::tensors() const {
  check<Unsupported>(kind == Kind::sequence,
                     "expected a sequence whose length is known when loading");
  return values;
}

Scope::Scope(Reading& reading, Frame& frame, const proto::Graph& source)
    : reading_(reading), frame_(frame), source_(source) {
  for (const proto::Tensor& tensor : source.initializers) initializers_[tensor.name] = &tensor;
  for (const auto& [name, tensor] : initializers_) names_.insert(name);
  for (const proto::ValueInfo& input : source.inputs) names_.insert(input.name);
  for (const proto::Node& node : source.nodes)
    names_.insert(node.outputs.begin(), node.outputs.end());
  for (const auto* infos : {&source.value_infos, &source.outputs}) {
    for (const proto::ValueInfo& info : *infos) declarations_[info.name] = &info;
  }
}

Scope::Scope(Reading& reading, Frame& frame) : Scope(reading, frame, *reading.model.graph) {
  import_opsets(reading.model.opsets, opsets_);
  constexpr std::int64_t first_with_imports = 3;
  const std::int64_t version = reading.model.ir_version;
  if (version > 0 && version < first_with_imports) opsets_.emplace("", 1);
  opsets_.emplace("com.microsoft", 1);  // its only version, which its optimizer may not import
}

bool Scope::defines(std::string_view name) const {
  return names_.contains(name) || (outer_ != nullptr && outer_->defines(name));
}

Item Scope::find(std::string_view name) {
  if (name.empty()) return ir::no_value;
  if (const auto found = items_.find(name); found != items_.end()) return found->second;
  Item item = ir::no_value;
  if (const auto found = initializers_.find(name); found != initializers_.end()) {
    item = frame_.graph.add_constant(
        with_context([&] { return fmt::format("tensor \"{}\"", name); },
                     [&] { return read_constant(*found->second, reading_.files); }));
    item.is_packed = is_packed(*found->second);
  } else if (!names_.contains(name) && defines(name)) {
    item = outer_->find(name);
    for (ir::ValueId& id : item.values) id = frame_.import(outer_->frame_, id);
  } else {
    item = frame_.graph.add_value(stand_in(name));
  }
  bind(name, item);
  return item;
}

TensorType Scope::stand_in(std::string_view name) const {
  const auto found = declarations_.find(name);
  const bool is_declared = found != declarations_.end() && found->second->elem_type != 0;
  return is_declared ? declared_type(*found->second) : TensorType{DType::f32, Shape::unranked()};
}

/// Zero if the model does not import the node's domain.
std::int64_t Scope::opset_of(const proto::Node& node) const {
  const auto found = opsets_.find(node.domain);
  return found == opsets_.end() ? 0 : found->second;
}

void Scope::read_nodes() {
  const auto is_outer = [&](std::string_view name) {
    return outer_ != nullptr && outer_->defines(name);
  };
  for (const std::size_t index : running_order(source_, is_outer)) read_node(index);
}

Items Scope::read_body(const Items& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) bind(source_.inputs[i].name, inputs[i]);
  const NestingLevel level(reading_.depth);
  read_nodes();
  Items outputs;
  outputs.reserve(source_.outputs.size());
  for (const proto::ValueInfo& output : source_.outputs) outputs.push_back(find(output.name));
  return outputs;
}

Items Scope::read_subgraph(const proto::Graph& graph, Frame& frame, const Items& inputs) {
  Scope inner(reading_, frame, graph);
  inner.outer_ = this;
  inner.opsets_ = opsets_;
  inner.arguments_ = arguments_;
  check(inputs.size() <= graph.inputs.size(), "a subgraph takes {} inputs, but is given {}",
        graph.inputs.size(), inputs.size());
  for (const proto::ValueInfo& input : std::span(graph.inputs).subspan(inputs.size())) {
    check(inner.initializers_.contains(input.name), "a subgraph's input \"{}\" is not given",
          input.name);
  }
  return inner.read_body(inputs);
}

Items Scope::call(const proto::Function& function, const proto::Node& node, Items operands) {
  check_count("operands", operands.size(), 0, static_cast<int>(function.body.inputs.size()));
  operands.resize(function.body.inputs.size(), ir::no_value);
  ByName<const proto::Attribute*> arguments;
  for (const auto* attributes : {&function.defaults, &node.attributes}) {
    for (const proto::Attribute& attribute : *attributes) arguments[attribute.name] = &attribute;
  }
  Scope inner(reading_, frame_, function.body);
  inner.opsets_ = opsets_;
  import_opsets(function.opsets, inner.opsets_);
  inner.arguments_ = &arguments;
  return inner.read_body(operands);
}

void Scope::read_node(std::size_t index) {
  const proto::Node& node = source_.nodes[index];
  const auto where = [&] {
    const std::int64_t opset = opset_of(node);
    return fmt::format("node {} \"{}\" ({}{})", index, name_of(node), full_type(node),
                       opset > 0 ? fmt::format(", opset {}", opset) : "");
  };
  reading_.blockers.attempt(where, [&] {
    count_node();
    const Items results = convert(with_references_resolved(node));
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i].empty()) continue;
      check(i < results.size(), "the node has {} results, but its operator gives {}",
            node.outputs.size(), results.size());
      bind(node.outputs[i], results[i]);
    }
  });
}

/// Within a function, an attribute that the call left out is left out here too.
proto::Node Scope::with_references_resolved(proto::Node node) const {
  std::set<std::string_view> names;
  for (proto::Attribute& attribute : std::exchange(node.attributes, {})) {
    const std::string_view name = attribute.name;
    check(names.insert(name).second, "attribute \"{}\" is given twice", name);
    if (attribute.reference.empty()) {
      node.attributes.push_back(std::move(attribute));
      continue;
    }
    check(arguments_ != nullptr, "attribute \"{}\" refers to a function's, outside any function",
          name);
    if (const auto found = arguments_->find(attribute.reference); found != arguments_->end()) {
      node.attributes.emplace_back(*found->second).name = name;
    }
  }
  return node;
}

Items Scope::convert(const proto::Node& node) {
  check(!node.op_type.empty(), "it names no operator");
  check(!node.domain.empty() || opset_of(node) > 0,
        "the file is truncated or damaged: it imports no version of the default domain");
  const Converter* converter = find_converter(node, opset_of(node));
  const proto::Function* function = converter ? nullptr : find_function(reading_.model, node);
  if (converter) check_form(*converter, node);

  Items operands;
  operands.reserve(node.inputs.size());
  for (const std::string_view name : node.inputs) operands.push_back(find(name));
  if (function) return call(*function, node, operands);
  if (node.op_type == "Identity" && converter) return operands;  // of any kind

  const bool stays_packed = gives_packed(node, std::ranges::any_of(operands, &Item::is_packed));
  const bool is_scoped = converter && !converter->convert;
  Operation op{{frame_.graph, name_of(node)}, node, opset_of(node), reading_.files};
  for (const Item& operand : operands) {
    const bool is_required = converter && std::ssize(op.inputs) < converter->required_inputs;
    const bool is_absent = is_scoped ? operand.kind != Item::Kind::tensor
                                     : operand.kind == Item::Kind::nothing && !is_required;
    op.inputs.push_back(is_absent ? ir::no_value : operand.tensor());
  }
  if (is_scoped) return scoped_converter(*converter).convert(op, operands, *this);
  const Results results =
      converter ? convert_operation(op, converter->convert) : add_custom(op, reading_.operators);
  Items given(results.begin(), results.end());
  for (Item& item : given) item.is_packed = stays_packed;
  return given;
}

}  // namespace junco::formats::onnx
