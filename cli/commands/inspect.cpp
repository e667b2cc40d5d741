#include "inspect/inspect.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "commands/commands.hpp"
#include "commands/model_graph.hpp"
#include "input/inputs.hpp"
#include "io/text.hpp"
#include "junco/error.hpp"
#include "junco/session.hpp"
#include "report/inspection.hpp"
#include "report/step_nodes.hpp"

namespace junco::cli {
namespace {

/// The readers give a heading, and then a line for each.
std::vector<std::string> blockers_in(std::string_view message) {
  const std::vector<std::string_view> lines = io::split_lines(message);
  std::vector<std::string> blockers;
  for (std::size_t i = lines.size() > 1 ? 1 : 0; i < lines.size(); ++i) {
    blockers.emplace_back(io::trimmed(lines[i]));
  }
  return blockers;
}

void add_graph(const Graph& graph, Inspection& inspection) {
  std::map<Value, std::string> origins;
  const auto link = [&](Value value, const std::string& to) {
    if (const auto origin = origins.find(value); origin != origins.end()) {
      inspection.edges.push_back({origin->second, to, graph.type(value)});
    }
  };
  const std::vector<Value> inputs = graph.input_values();
  for (std::size_t i = 0; i < inputs.size(); ++i) origins[inputs[i]] = fmt::format("i{}", i);
  for (const Graph::Node& node : graph.nodes()) {
    const std::string id = fmt::format("n{}", inspection.nodes.size());
    inspection.nodes.push_back({inspect::label_of(node.op), node.name, to_string(node.op), {}});
    for (const Value operand : node.operands) link(operand, id);
    for (const Value result : node.results) origins[result] = id;
  }
  const std::vector<Value> outputs = graph.output_values();
  for (std::size_t i = 0; i < outputs.size(); ++i) link(outputs[i], fmt::format("o{}", i));
}

struct Contents {
  std::map<std::string, std::size_t> operators;
  /// By their addresses, since nodes and subgraphs may share them.
  std::map<const void*, Tensor> constants;
};

void gather(const Graph& graph, Contents& contents) {
  for (const Graph::Node& node : graph.nodes()) {
    ++contents.operators[inspect::label_of(node.op)];
    for (const Value operand : node.operands) {
      const Tensor constant = operand ? graph.elements(operand) : Tensor();
      if (constant) contents.constants.emplace(constant.data(), constant);
    }
    for (const Graph& inner : inspect::subgraphs_of(node.op)) gather(inner, contents);
  }
}

void add_totals(const Graph& graph, Inspection& inspection) {
  Contents contents;
  gather(graph, contents);
  for (const auto& [address, constant] : contents.constants) {
    inspection.weight_elements += constant.elements();
    inspection.weight_bytes += constant.bytes();
  }
  inspection.operators.assign(contents.operators.begin(), contents.operators.end());
  std::ranges::stable_sort(inspection.operators, std::greater(),
                           [](const auto& entry) { return entry.second; });
}

/// Shapes may depend on data, so only a run shows the whole plan.
void add_plan(const ModelFile& file, const InputArguments& arguments, Inspection& inspection) {
  const InputReader reader(file, arguments, io::Guessing::is_harmless);
  const std::vector<Request> requests = reader.requests();
  try {
    const std::vector<Tensor> inputs = reader.read(requests, Missing::is_random, keep_quiet);
    for (const Tensor& input : inputs) inspection.planned_inputs.push_back(input.type());
    inspection.plan = Session(file.model()).profile(inputs);
  } catch (const BadInput& error) {
    if (!requests.empty()) throw;
    inspection.why_no_plan = error.what();
  }
}

void add_placements(const Profile& plan, Inspection& inspection) {
  std::map<std::pair<std::string_view, std::string_view>, std::string> backends;
  for (const Profile::Step& step : plan.steps) {
    inspection.float_products += step.float_products * std::ssize(step.calls);
    inspection.integer_products += step.integer_products * std::ssize(step.calls);
    for (const auto& [label, name] : parse_nodes(step.nodes))
      backends[{label, name}] = step.backend;
  }
  for (Inspection::Node& node : inspection.nodes) {
    const auto placed = backends.find({node.label, node.name});
    if (placed != backends.end()) node.backend = placed->second;
  }
}

Inspection inspection_of(const InspectArguments& arguments) {
  Inspection inspection;
  inspection.model = arguments.model.path;
  std::optional<ModelFile> file;
  try {
    file.emplace(arguments.model);
    add_plan(*file, arguments.inputs, inspection);
  } catch (const Unsupported& error) {
    inspection.blockers = blockers_in(error.what());
    return inspection;
  }
  const Model& model = file->model();
  inspection.inputs.assign(model.inputs().begin(), model.inputs().end());
  inspection.outputs.assign(model.outputs().begin(), model.outputs().end());
  inspection.signatures = model.signatures();
  inspection.has_state = model.has_state();
  const Graph graph = graph_of(*file, arguments.model.signature, arguments.model.options);
  add_graph(graph, inspection);
  add_totals(graph, inspection);
  if (inspection.plan) add_placements(*inspection.plan, inspection);
  return inspection;
}

void draw_fused(const InspectArguments& arguments) {
  const ModelFile file(arguments.model);
  const InputReader reader(file, arguments.inputs, io::Guessing::is_harmless);
  const Options& options = arguments.model.options;
  const Graph graph = graph_of(file, arguments.model.signature, options);
  const auto draw = [&](const DefaultExtents& defaults) {
    const std::vector<Tensor> inputs =
        reader.read(reader.requests(), Missing::is_random, keep_quiet, defaults);
    fmt::print("{}", to_dot(inspect::fused_graph(graph, options, inputs), inputs));
  };
  // An extent of 1 is compiled as a constant, but many models take no other batch. Most networks
  // for images can halve 64 as often as they need.
  constexpr std::int64_t extent = 64;
  try {
    draw({.batch = 2, .other = extent});
  } catch (const BadInput&) {
    try {
      draw({.batch = 1, .other = extent});
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}; an open extent is {} unless --shape or --input gives it",
                                 error.what(), extent));
    }
  }
}

}  // namespace

void inspect_model(const InspectArguments& arguments) {
  if (arguments.fused) return draw_fused(arguments);
  const Inspection inspection = inspection_of(arguments);
  const bool is_blocked = !inspection.blockers.empty();
  if (is_blocked && arguments.dot) {
    throw Unsupported(
        fmt::format("the model cannot run:\n{}", fmt::join(inspection.blockers, "\n")));
  }
  fmt::print("{}", arguments.json  ? to_json(inspection)
                   : arguments.dot ? to_dot(inspection)
                                   : to_text(inspection));
  if (is_blocked) throw Unsupported(inspection.model + ": the model cannot run");
}

}  // namespace junco::cli
