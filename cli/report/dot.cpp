#include <map>

#include <fmt/core.h>

#include "io/text.hpp"
#include "report/inspection.hpp"
#include "report/step_nodes.hpp"

// Graphs in Graphviz's language.

namespace junco::cli {
namespace {

using inspect::FusedGraph;

constexpr const char* dot_heading = "digraph model {\n  node [shape=box, fontname=sans];\n";

/// Text in a dot label, which gives backslashes and ampersands meanings of their own.
std::string escaped_for_dot(std::string_view text) {
  std::string escaped;
  for (const char c : io::printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? std::string("&amp;") : std::string(1, c);
  }
  return escaped;
}

const char* colour_of(std::string_view backend) {
  return backend == "reference" ? "lightsalmon" : backend.empty() ? "white" : "lightblue";
}

std::string dot_port(char prefix, std::size_t index, std::string_view name) {
  return fmt::format("  {}{} [label=\"{}\", shape=ellipse];\n", prefix, index,
                     escaped_for_dot(name));
}

std::string dot_ports(char prefix, const std::vector<Port>& ports) {
  std::string text;
  for (std::size_t i = 0; i < ports.size(); ++i) text += dot_port(prefix, i, ports[i].name);
  return text;
}

std::string fused_node(std::size_t index, const FusedGraph::Node& node) {
  if (node.is_port) return dot_port('n', index, node.nodes.empty() ? node.label : node.nodes);
  std::string lines;
  for (const auto& [label, name] : parse_nodes(node.nodes)) {
    if (!node.is_composite) {
      lines += escaped_for_dot(name);
    } else {
      lines +=
          escaped_for_dot(name.empty() ? std::string(label) : fmt::format("{} {}", label, name)) +
          "\\l";
    }
  }
  return fmt::format("  n{} [label=\"{} on {}\\n{}\", style=\"filled{}\", fillcolor={}];\n", index,
                     escaped_for_dot(node.label), node.backend, lines,
                     node.is_composite ? ",bold" : "", colour_of(node.backend));
}

/// The nodes of each loop's body, and under no loop those of the model itself.
using Members = std::map<std::optional<std::size_t>, std::vector<std::size_t>>;

std::string fused_nodes(const FusedGraph& graph, const Members& members,
                        std::optional<std::size_t> loop) {
  std::string text;
  for (const std::size_t index : members.at(loop)) {
    const std::string own = fused_node(index, graph.nodes[index]);
    text +=
        !members.contains(index)
            ? own
            : fmt::format("  subgraph cluster_{} {{\n  label=\"a loop and its body\";\n{}{}  }}\n",
                          index, own, fused_nodes(graph, members, index));
  }
  return text;
}

}  // namespace

std::string to_dot(const Inspection& inspection) {
  std::string text = dot_heading;
  text += dot_ports('i', inspection.inputs) + dot_ports('o', inspection.outputs);
  for (std::size_t i = 0; i < inspection.nodes.size(); ++i) {
    const Inspection::Node& node = inspection.nodes[i];
    text += fmt::format(
        R"(  n{} [label="{}{}\n{}", tooltip="{}", style=filled, fillcolor={}];)"
        "\n",
        i, escaped_for_dot(node.label), node.backend.empty() ? "" : " on " + node.backend,
        escaped_for_dot(node.name), escaped_for_dot(node.attributes), colour_of(node.backend));
  }
  for (const auto& [from, to, type] : inspection.edges) {
    text += fmt::format("  {} -> {} [label=\"{}{}\"];\n", from, to, to_string(type.dtype),
                        to_string(type.shape));
  }
  return text + "}\n";
}

std::string to_dot(const FusedGraph& graph, const std::vector<Tensor>& example) {
  std::string shapes;
  for (const Tensor& input : example) shapes += ' ' + to_string(input.shape());
  Members members = {{std::nullopt, {}}};
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) members[graph.nodes[i].loop].push_back(i);

  std::string text = dot_heading;
  text += fmt::format("  tooltip=\"compiled for{}\";\n", shapes.empty() ? " no inputs" : shapes);
  text += fused_nodes(graph, members, {});
  for (const auto& [from, to, type, view] : graph.edges) {
    const char* mark = view == FusedGraph::View::none    ? ""
                       : view == FusedGraph::View::dense ? "\\nview"
                                                         : "\\nstrided view";
    text += fmt::format("  n{} -> n{} [label=\"{}{}\"{}];\n", from, to, escaped_for_dot(type), mark,
                        view == FusedGraph::View::none ? "" : ", style=dashed");
  }
  return text + "}\n";
}

}  // namespace junco::cli
