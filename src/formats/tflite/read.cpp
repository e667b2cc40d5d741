#include "formats/tflite/read.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "core/type.hpp"
#include "formats/tflite/scope.hpp"
#include "graph/control.hpp"

namespace junco::formats::tflite {
namespace {

/// Gives the variables the values that CALL_ONCE would.
void run_initializers(Reading& reading) {
  if (reading.variables.initializers.empty()) return;
  std::vector<Variable>& all = reading.variables.all;
  Frame frame;
  Results values(all.size(), ir::no_value);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].initial) values[i] = frame.graph.add_constant(all[i].initial);
  }
  const auto where = [] { return "the subgraph that CALL_ONCE runs"; };
  reading.blockers.attempt(where, [&] {
    for (const std::int64_t index : reading.variables.initializers)
      Scope(reading, frame, index, values).call({});
    if (reading.blockers.has_any()) return;
    for (const ir::ValueId id : values) {
      if (id != ir::no_value) frame.graph.outputs.push_back({"", id});
    }
    std::vector<Tensor> results;
    const bool ends =
        within_allowance([&] { results = ir::interpret(frame.graph, frame.graph.state); });
    check<Unsupported>(ends, "it does more work than loading a file of this size may");
    auto next = results.begin();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (values[i] != ir::no_value) all[i].initial = *next++;
    }
  });
}

bool is_state(const Variable& variable) { return variable.initial && variable.is_changed; }

ir::Graph read_entry(Reading& reading, std::int64_t subgraph) {
  const std::vector<Variable>& all = reading.variables.all;
  Frame frame;
  Results values(all.size(), ir::no_value);
  Scope scope(reading, frame, subgraph, values);
  scope.add_inputs();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].initial) continue;
    values[i] = is_state(all[i]) ? frame.add_state(all[i].name, all[i].initial)
                                 : frame.graph.add_constant(all[i].initial);
  }
  if (reading.variables.has_random_numbers) frame.draw();  // so that all signatures have its state
  scope.read_operators();
  scope.add_outputs();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!is_state(all[i])) continue;
    const TensorType& next = frame.graph.type(values[i]);
    reading.blockers.attempt([&] { return fmt::format("variable \"{}\"", all[i].name); },
                             [&] {
                               check<Unsupported>(
                                   next.encoding() == all[i].initial.type().encoding() &&
                                       are_compatible(next.shape, all[i].initial.shape()),
                                   "a change from {} to {} is not supported", all[i].initial.type(),
                                   next);
                             });
    frame.graph.outputs.push_back({all[i].name, values[i]});
  }
  frame.finish_draws();
  return std::move(frame.graph);
}

using NamedTensors = flatbuffers::Vector<flatbuffers::Offset<schema::NamedTensor>>;

void add_aliases(std::vector<ir::Port>& ports, std::span<const std::int32_t> tensors,
                 const NamedTensors* names) {
  for (std::int64_t i = 0; i < count(names); ++i) {
    const schema::NamedTensor& named = table_at(names, i, "name");
    // A tensor that is listed twice may have two names.
    for (std::size_t port = 0; port < tensors.size(); ++port) {
      if (std::cmp_not_equal(tensors[port], named.tensor()) || !ports[port].alias.empty()) continue;
      ports[port].alias = flatbuffers::GetString(named.name());
      break;
    }
  }
}

}  // namespace

std::vector<ir::Graph> read(const Source& source) {
  Reading reading(source.file, source.operators);
  const schema::Model& model = reading.file.model();
  run_initializers(reading);

  // The first subgraph comes first, since it is what LiteRT runs unless asked for a signature.
  std::vector<const schema::Signature*> signatures;
  for (std::int64_t i = 0; i < count(model.signatures()); ++i)
    signatures.push_back(&table_at(model.signatures(), i, "signature"));
  std::ranges::stable_sort(signatures, {}, &schema::Signature::subgraph);
  if (signatures.empty() || signatures[0]->subgraph() != 0)
    signatures.insert(signatures.begin(), nullptr);

  std::vector<ir::Graph> graphs;
  graphs.reserve(signatures.size());
  for (const schema::Signature* signature : signatures)
    graphs.push_back(read_entry(reading, signature ? signature->subgraph() : 0));
  reading.blockers.check_none();
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    if (signatures[i] == nullptr) continue;
    const schema::Subgraph& subgraph =
        table_at(model.subgraphs(), signatures[i]->subgraph(), "subgraph");
    graphs[i].signature = flatbuffers::GetString(signatures[i]->name());
    add_aliases(graphs[i].inputs, items(subgraph.inputs()), signatures[i]->inputs());
    add_aliases(graphs[i].outputs, items(subgraph.outputs()), signatures[i]->outputs());
  }
  return graphs;
}

}  // namespace junco::formats::tflite
