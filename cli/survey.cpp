#include "survey.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "inputs.hpp"
#include "inspect/inspect.hpp"
#include "io/text.hpp"
#include "junco/session.hpp"
#include "step_nodes.hpp"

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

void add_graph(const Graph& graph, Survey& survey) {
  std::map<Value, std::string> origins;
  const auto link = [&](Value value, const std::string& to) {
    if (const auto origin = origins.find(value); origin != origins.end()) {
      survey.edges.push_back({origin->second, to, graph.type(value)});
    }
  };
  const std::vector<Value> inputs = graph.input_values();
  for (std::size_t i = 0; i < inputs.size(); ++i) origins[inputs[i]] = fmt::format("i{}", i);
  for (const Graph::Node& node : graph.nodes()) {
    const std::string id = fmt::format("n{}", survey.nodes.size());
    survey.nodes.push_back({inspect::label_of(node.op), node.name, to_string(node.op), {}});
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

void add_totals(const Graph& graph, Survey& survey) {
  Contents contents;
  gather(graph, contents);
  for (const auto& [address, constant] : contents.constants) {
    survey.weight_elements += constant.elements();
    survey.weight_bytes += constant.bytes();
  }
  survey.operators.assign(contents.operators.begin(), contents.operators.end());
  std::ranges::stable_sort(survey.operators, std::greater(),
                           [](const auto& entry) { return entry.second; });
}

/// Shapes may depend on data, so only a run shows the whole plan.
void add_plan(const ModelFile& file, const InputArguments& arguments, Survey& survey) {
  const InputReader reader(file, arguments, io::Guessing::is_harmless);
  const std::vector<Request> requests = reader.requests();
  try {
    const std::vector<Tensor> inputs = reader.read(requests, Missing::is_random, keep_quiet);
    for (const Tensor& input : inputs) survey.planned_inputs.push_back(input.type());
    survey.plan = Session(file.model()).profile(inputs);
  } catch (const BadInput& error) {
    if (!requests.empty()) throw;
    survey.why_no_plan = error.what();
  }
}

void add_placements(const Profile& plan, Survey& survey) {
  std::map<std::pair<std::string_view, std::string_view>, std::string> backends;
  for (const Profile::Step& step : plan.steps) {
    survey.float_products += step.float_products * std::ssize(step.calls);
    survey.integer_products += step.integer_products * std::ssize(step.calls);
    for (const auto& [label, name] : parse_nodes(step.nodes))
      backends[{label, name}] = step.backend;
  }
  for (Survey::Node& node : survey.nodes) {
    const auto placed = backends.find({node.label, node.name});
    if (placed != backends.end()) node.backend = placed->second;
  }
}

}  // namespace

Survey survey_model(const InspectArguments& arguments) {
  Survey survey;
  survey.model = arguments.model.path;
  std::optional<ModelFile> file;
  try {
    file.emplace(arguments.model);
    add_plan(*file, arguments.inputs, survey);
  } catch (const Unsupported& error) {
    survey.blockers = blockers_in(error.what());
    return survey;
  }
  const Model& model = file->model();
  survey.inputs.assign(model.inputs().begin(), model.inputs().end());
  survey.outputs.assign(model.outputs().begin(), model.outputs().end());
  survey.signatures = model.signatures();
  survey.has_state = model.has_state();
  const Graph graph =
      inspect::load_graph(file->path(), arguments.model.signature, arguments.model.options);
  add_graph(graph, survey);
  add_totals(graph, survey);
  if (survey.plan) add_placements(*survey.plan, survey);
  return survey;
}

}  // namespace junco::cli
