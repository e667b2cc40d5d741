#include "formats/tflite/read.hpp"

#include <algorithm>
#include <utility>

#include "core/budget.hpp"
#include "core/type.hpp"
#include "formats/tflite/file/metadata.hpp"
#include "formats/tflite/scope.hpp"
#include "graph/control.hpp"
#include "graph/draws.hpp"

namespace junco::formats::tflite {
namespace {

/// Gives the variables the values that CALL_ONCE would.
void run_initializers(Reading& reading, std::optional<std::uint64_t> seed) {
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
    if (frame.graph.random_state >= 0)
      ir::seed_draws(frame.graph.state[frame.graph.random_state], seed);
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

void add_aliases(std::vector<ir::Port>& ports, std::span<const std::int32_t> tensors,
                 const NamedTensors* names) {
  if (ports.size() != tensors.size()) return;  // one of them is a blocker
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

/// Returns, for each variable, whether this run of the graph may have changed it.
std::vector<bool> add_next_state(Reading& reading, ir::Graph& graph, const Results& before,
                                 const Results& after) {
  const std::vector<Variable>& all = reading.variables.all;
  std::vector<bool> changes(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!is_state(all[i])) continue;
    const TensorType& first = all[i].initial.type();
    const TensorType& next = graph.type(after[i]);
    const auto where = [&] { return fmt::format("variable \"{}\"", all[i].name); };
    reading.blockers.attempt(where, [&] {
      check<Unsupported>(
          next.encoding() == first.encoding() && are_compatible(next.shape, first.shape),
          "a change from {} to {} is not supported", first, next);
    });
    graph.outputs.push_back({all[i].name, after[i]});
    changes[i] = after[i] != before[i];
  }
  return changes;
}

/// A signature, or the first subgraph.
struct Entry {
  ir::Graph graph;  ///< unfinished if there are blockers
  Blockers blockers;
  std::vector<bool> changes;  ///< for each variable

  bool can_run() const { return !blockers.has_any(); }
};

/// `signature` is null for a first subgraph that has none.
Entry read_entry(Reading& reading, const schema::Signature* signature, InputShapes* shapes) {
  const Blockers of_initializers = reading.blockers;
  const std::vector<Variable>& all = reading.variables.all;
  const std::int64_t index = signature ? signature->subgraph() : 0;
  const schema::Subgraph& subgraph = table_at(reading.file.model().subgraphs(), index, "subgraph");
  Frame frame;
  ir::Graph& graph = frame.graph;
  Results values(all.size(), ir::no_value);
  Scope scope(reading, frame, index, values);
  scope.add_inputs();
  if (signature) {
    graph.signature = flatbuffers::GetString(signature->name());
    add_aliases(graph.inputs, items(subgraph.inputs()), signature->inputs());
  }
  if (shapes) shapes->replace_in(graph);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].initial) continue;
    values[i] = is_state(all[i]) ? frame.add_state(all[i].name, all[i].initial)
                                 : graph.add_constant(all[i].initial);
  }
  if (reading.variables.has_random_numbers) frame.draws();  // so that all signatures have its state
  const Results before = values;
  scope.read_operators();
  scope.add_outputs();
  if (signature) add_aliases(graph.outputs, items(subgraph.outputs()), signature->outputs());
  std::vector<bool> changes = add_next_state(reading, graph, before, values);
  frame.finish_draws();
  return {std::move(graph), std::exchange(reading.blockers, of_initializers), std::move(changes)};
}

/// The first subgraph comes first, since it is what LiteRT runs unless asked for a signature.
/// Throws Unsupported if none can run.
std::vector<Entry> read_entries(Reading& reading, InputShapes* shapes) {
  const schema::Model& model = reading.file.model();
  std::vector<const schema::Signature*> signatures;
  for (std::int64_t i = 0; i < count(model.signatures()); ++i)
    signatures.push_back(&table_at(model.signatures(), i, "signature"));
  std::ranges::stable_sort(signatures, {}, &schema::Signature::subgraph);
  if (signatures.empty() || signatures[0]->subgraph() != 0)
    signatures.insert(signatures.begin(), nullptr);

  std::vector<Entry> entries;
  entries.reserve(signatures.size());
  Blockers blockers;
  for (const schema::Signature* signature : signatures) {
    blockers.add_all(entries.emplace_back(read_entry(reading, signature, shapes)).blockers);
  }
  if (std::ranges::none_of(entries, &Entry::can_run)) blockers.check_none();
  return entries;
}

/// Makes constants of the variables that only entries which cannot run would change, such as the
/// weights of a model for training. Returns whether there were any.
bool freeze_variables(std::vector<Variable>& all, const std::vector<Entry>& entries) {
  if (std::ranges::all_of(entries, &Entry::can_run)) return false;
  bool has_frozen = false;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto changes = [&](const Entry& entry) { return entry.can_run() && entry.changes[i]; };
    if (!is_state(all[i]) || std::ranges::any_of(entries, changes)) continue;
    all[i].is_changed = false;
    has_frozen = true;
  }
  return has_frozen;
}

/// Leaves the inputs and the state of a graph that cannot run.
void make_placeholder(ir::Graph& graph) {
  graph.nodes.clear();
  graph.outputs.assign(graph.inputs.end() - std::ssize(graph.state), graph.inputs.end());
}

}  // namespace

std::vector<ir::Graph> read(const Source& source) {
  Reading reading(source.file, source.parts, source.operators);
  run_initializers(reading, source.seed);
  std::vector<Entry> entries = read_entries(reading, source.input_shapes);
  if (freeze_variables(reading.variables.all, entries)) {
    entries = read_entries(reading, source.input_shapes);
  }

  const auto metadata = std::make_shared<Metadata>(metadata_of(reading.file));
  std::vector<ir::Graph> graphs;
  for (Entry& entry : entries) {
    if (!entry.can_run()) {
      metadata->unsupported_signatures[entry.graph.signature] = entry.blockers.message();
      if (!graphs.empty()) continue;
      make_placeholder(entry.graph);
    }
    entry.graph.metadata = metadata;
    graphs.push_back(std::move(entry.graph));
  }
  return graphs;
}

}  // namespace junco::formats::tflite
