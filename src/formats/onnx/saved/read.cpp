#include "formats/onnx/saved/read.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/type.hpp"
#include "formats/blockers.hpp"
#include "formats/common.hpp"
#include "formats/entries.hpp"
#include "formats/onnx/file/metadata.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/saved/format.hpp"
#include "formats/onnx/saved/read_attributes.hpp"
#include "graph/draws.hpp"

namespace junco::formats::onnx::saved {
namespace {

template <class T>
using ByName = std::map<std::string_view, T>;

/// Other tools may add metadata of their own, but a key of Junco's may change the meaning.
void check_keys(const proto::Properties& metadata, List<std::string_view> known) {
  for (const proto::Property& property : metadata) {
    check<Unsupported>(!property.key.starts_with("junco.") ||
                           std::ranges::find(known, property.key) != known.end(),
                       "metadata \"{}\" is not known to this release", property.key);
  }
}

std::optional<std::int64_t> number_in(const proto::Properties& metadata, std::string_view name) {
  const std::optional<std::string_view> text = proto::find_property(metadata, name);
  if (!text) return {};
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), number);
  check(error == std::errc() && end == text->data() + text->size(),
        "{} is \"{}\", which is not a number", name, *text);
  return number;
}

ir::Port port_of(const proto::ValueInfo& info, ir::ValueId value, const ir::Graph& graph) {
  check_keys(info.metadata, {key::name, key::alias});
  return {std::string(proto::find_property(info.metadata, key::name).value_or(info.name)),
          value,
          std::string(proto::find_property(info.metadata, key::alias).value_or("")),
          {},
          axis_names_of(info, graph.type(value).shape)};
}

class GraphReader {
 public:
  GraphReader(const proto::Graph& source, std::span<const Custom> operators, ExternalData& files,
              int depth)
      : source_(source), operators_(operators), files_(files), depth_(depth) {
    ir::check_nesting(depth);
    for (const proto::Tensor& tensor : source.initializers) {
      check(initializers_.emplace(tensor.name, &tensor).second, "the name \"{}\" is defined twice",
            tensor.name);
    }
    for (const proto::Annotation& annotation : source.annotations) {
      annotations_[annotation.name] = &annotation.tensors;
    }
  }

  ir::Graph read() && {
    check_keys(source_.metadata, {key::signature, key::random_state});
    graph_.signature = proto::find_property(source_.metadata, key::signature).value_or("");
    for (const proto::ValueInfo& input : source_.inputs) {
      with_context([&] { return fmt::format("input \"{}\"", input.name); },
                   [&] { read_input(input); });
    }
    read_nodes();
    for (const proto::ValueInfo& output : source_.outputs) {
      graph_.outputs.push_back(port_of(output, value_named(output.name), graph_));
    }
    check_state();
    read_random_state();
    return std::move(graph_);
  }

 private:
  const proto::Tensor& initializer(std::string_view name) const {
    const auto found = initializers_.find(name);
    check(found != initializers_.end(), "\"{}\" is not defined before it is read", name);
    return *found->second;
  }

  /// Read once, however many annotations name it.
  const Quantization& quantization_of(std::string_view name) {
    const auto annotation = annotations_.find(name);
    if (annotation == annotations_.end()) return quantizations_[{}];
    const auto scales_name = proto::find_property(*annotation->second, key::scales);
    const auto zero_points_name = proto::find_property(*annotation->second, key::zero_points);
    check(scales_name && zero_points_name, "its annotation lacks the scales or the zero points");
    const proto::Tensor& stored_scales = initializer(*scales_name);
    const proto::Tensor& stored_zero_points = initializer(*zero_points_name);
    Quantization& quantization = quantizations_[{&stored_scales, &stored_zero_points}];
    if (quantization) return quantization;

    check_keys(stored_scales.metadata, {key::axis, key::block_size});
    const Tensor scales = read_constant(stored_scales, files_);
    const Tensor zero_points = read_constant(stored_zero_points, files_);
    const auto reals = scales.values<float>();
    const auto integers = zero_points.values<std::int32_t>();
    return quantization =
               make_quantization({reals.begin(), reals.end()}, {integers.begin(), integers.end()},
                                 number_in(stored_scales.metadata, key::axis),
                                 number_in(stored_scales.metadata, key::block_size).value_or(0));
  }

  Tensor constant_named(std::string_view name) {
    const proto::Tensor& stored = initializer(name);
    return with_context(
        [&] { return fmt::format("tensor \"{}\"", name); },
        [&] {
          check_keys(stored.metadata, {});
          const Tensor plain = read_constant(stored, files_);
          return plain.reinterpret({plain.dtype(), plain.shape(), quantization_of(name)});
        });
  }

  ir::ValueId value_named(std::string_view name) {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    return define(name, graph_.add_constant(constant_named(name)));
  }

  ir::ValueId define(std::string_view name, ir::ValueId value) {
    check(!name.empty(), "a value has no name");
    check(values_.emplace(name, value).second, "the name \"{}\" is defined twice", name);
    return value;
  }

  void read_input(const proto::ValueInfo& input) {
    TensorType type = declared_type(input);
    type.quantization = quantization_of(input.name);
    validate(type);
    graph_.inputs.push_back(port_of(input, define(input.name, graph_.add_value(type)), graph_));
    if (initializers_.contains(input.name)) {
      check(depth_ == 0, "a subgraph cannot have state");
      graph_.state.push_back(constant_named(input.name));
    } else {
      check(graph_.state.empty(), "it comes after the state");
    }
  }

  /// Goes on after a node that cannot run, to name the other operators that are missing.
  void read_nodes() {
    Blockers blockers;
    for (std::size_t index = 0; index < source_.nodes.size(); ++index) {
      const proto::Node& node = source_.nodes[index];
      blockers.attempt(
          [&] { return fmt::format("node {} \"{}\" ({})", index, node.name, node.op_type); },
          [&] { read_node(node); });
    }
    blockers.check_none();
  }

  Op op_of(const proto::Node& node) {
    check<Unsupported>(node.domain == domain,
                       "a file of Junco's operators cannot also have those of domain \"{}\"",
                       node.domain);
    Op op = read_op(node, files_, [&](proto::Bytes bytes) {
      const proto::Graph inner = proto::parse_graph(bytes);
      return ir::Access::subgraph_of(GraphReader(inner, operators_, files_, depth_ + 1).read());
    });
    const auto* named = op.as<Custom>();
    if (!named) return op;
    const Custom* given = find_operator(operators_, named->op_name);
    check<Unsupported>(given != nullptr, "custom operator \"{}\" is not among Options::operators",
                       named->op_name);
    Custom custom = *given;
    custom.attributes = named->attributes;
    return custom;
  }

  void read_node(const proto::Node& node) {
    const Op op = op_of(node);
    std::vector<ir::ValueId> operands;
    operands.reserve(node.inputs.size());
    for (const std::string_view name : node.inputs) {
      operands.push_back(name.empty() ? ir::no_value : value_named(name));
    }
    graph_.add_node(op, operands, std::string(node.name));
    take_known_extents(graph_);  // as the first reader did, so that the same rewrites apply
    const std::vector<ir::ValueId>& results = graph_.nodes.back().outputs;
    check(results.size() == node.outputs.size(),
          "the node has {} results, but its operator gives {}", node.outputs.size(),
          results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      check(!initializers_.contains(node.outputs[i]), "the name \"{}\" is defined twice",
            node.outputs[i]);
      define(node.outputs[i], results[i]);
    }
  }

  void check_state() const {
    const std::int64_t count = std::ssize(graph_.state);
    check(std::ssize(graph_.outputs) >= count, "the graph has {} states, but {} outputs", count,
          graph_.outputs.size());
    for (std::int64_t i = 0; i < count; ++i) {
      const ir::Port& input = graph_.inputs.end()[i - count];
      const TensorType& kept = graph_.type(input.value);
      for (const TensorType& given :
           {graph_.state[i].type(), graph_.type(graph_.outputs.end()[i - count].value)}) {
        check(kept.encoding() == given.encoding() && are_compatible(kept.shape, given.shape),
              "state \"{}\" is {}, but is given {}", input.name, kept, given);
      }
    }
  }

  void read_random_state() {
    const std::optional<std::int64_t> index = number_in(source_.metadata, key::random_state);
    if (!index) return;
    check(*index >= 0 && *index < std::ssize(graph_.state) &&
              graph_.state[*index].type() == ir::draws_type(),
          "{} is {}, which is not the position of a state of {}", key::random_state, *index,
          ir::draws_type());
    graph_.random_state = static_cast<int>(*index);
  }

  const proto::Graph& source_;
  std::span<const Custom> operators_;
  ExternalData& files_;
  int depth_;
  ByName<const proto::Tensor*> initializers_;
  ByName<const proto::Properties*> annotations_;
  std::map<std::pair<const proto::Tensor*, const proto::Tensor*>, Quantization> quantizations_;
  ByName<ir::ValueId> values_;
  ir::Graph graph_;
};

}  // namespace

bool is_identified(std::string_view file) {
  return std::ranges::count(proto::parse_opsets(file), domain, &proto::Opset::domain) > 0;
}

ir::Graph read(const Source& source) {
  const proto::Model model =
      proto::parse_model({static_cast<const char*>(source.file.data()), source.file.bytes()});
  for (const proto::Opset& opset : model.opsets) {
    if (opset.domain != domain) continue;
    check<InvalidModel>(opset.version > 0, "{} is not a version of Junco's format", opset.version);
    check<Unsupported>(
        opset.version <= format_version,
        "the graph was saved in version {} of Junco's format, and this release reads "
        "up to version {}",
        opset.version, format_version);
  }
  check<InvalidModel>(model.graph.has_value(), "found no graph: the file is truncated");
  ExternalData files(source);
  ir::Graph graph = with_context<InvalidModel>(
      [] { return "saved graph"; },
      [&] { return GraphReader(*model.graph, source.operators, files, 0).read(); });
  if (source.input_shapes != nullptr) source.input_shapes->narrow_in(graph);
  graph.metadata = metadata_of(model);
  return graph;
}

}  // namespace junco::formats::onnx::saved
