#include <algorithm>
#include <atomic>
#include <map>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/fork.hpp"
#include "graph/symbolic/trace.hpp"
#include "graph/view.hpp"
#include "passes/fuse/fusion.hpp"
#include "passes/passes.hpp"
#include "plan/partition.hpp"
#include "plan/placement.hpp"
#include "plan/program.hpp"
#include "plan/units.hpp"
#include "plan/weight_store.hpp"

namespace junco::plan {
namespace {

std::unique_ptr<const Continuation> continuation_of(ir::Remainder remainder, int depth) {
  std::vector<Stage> bodies;
  for (const ir::Node& node : remainder.boundary) {
    if (const Loop* loop = node.op.as<Loop>())
      bodies.emplace_back(ir::Access::graph_of(loop->body));
  }
  std::vector<Stage> parts;
  std::size_t bytes = remainder.slots.size() * sizeof(Tensor);
  for (ir::Remainder::Part& part : remainder.parts) {
    bytes +=
        part.graph.values.size() * sizeof(ir::Value) + part.graph.nodes.size() * sizeof(ir::Node);
    parts.emplace_back(std::move(part.graph), depth + 1);
  }
  return std::make_unique<const Continuation>(
      Continuation{std::move(remainder), std::move(bodies), std::move(parts), Charge(bytes)});
}

/// A result goes straight into the caller's tensor. An output that is also an input, a constant,
/// another output or a part of a value is copied there.
void copy_shared_outputs(ir::Graph& graph) {
  std::vector<bool> is_taken(graph.values.size());
  for (const ir::Port& input : graph.inputs) is_taken[input.value] = true;
  for (ir::Port& output : graph.outputs) {
    if (graph.type(output.value).bytes() == 0) continue;
    const ir::ValueId owner = ir::home_of(graph, output.value).buffer;
    const bool is_computed = !graph.constant(owner) && !ir::is_bound(graph.values[owner]);
    if (is_computed && !is_taken[owner] &&
        ir::elements_in(graph, owner) == ir::elements_in(graph, output.value)) {
      is_taken[owner] = true;
      continue;
    }
    ir::Value copy{graph.type(output.value)};
    if (ir::has_open_dims(graph.values[output.value])) {
      copy.symbolic =
          std::make_shared<const ir::Symbolic>(ir::Symbolic{ir::dims_of(graph, output.value)});
    }
    const auto id = static_cast<ir::ValueId>(graph.values.size());
    graph.values.push_back(std::move(copy));
    graph.nodes.push_back({.op = ir::composite(ir::Copy{}),
                           .inputs = {std::exchange(output.value, id)},
                           .outputs = {id},
                           .name = "output",
                           .backend = runtime_backend});
  }
}

void list_sizes(Program& program) {
  const ir::Graph& graph = program.graph;
  program.size_of_value.assign(graph.values.size(), -1);
  std::map<ir::Dim, int, ir::DimOrder> known;
  const auto add = [&](ir::ValueId id) {
    if (id == ir::no_value) return;
    const ir::ValueId owner = ir::home_of(graph, id).buffer;
    if (program.size_of_value[owner] >= 0 || graph.constant(owner)) return;
    const ir::Dim bytes =
        ir::elements_in(graph, owner) * static_cast<std::int64_t>(size_of(graph.type(owner).dtype));
    const auto [place, is_new] = known.try_emplace(bytes, std::ssize(program.sizes));
    if (is_new) program.sizes.push_back(bytes);
    program.size_of_value[owner] = place->second;
  };
  std::vector<bool> is_input(graph.values.size());
  for (const ir::Port& input : graph.inputs) is_input[input.value] = true;
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.inputs) {
      if (id != ir::no_value && !is_input[ir::home_of(graph, id).buffer]) add(id);
    }
    std::ranges::for_each(node.outputs, add);
    if (!ir::as<ir::RowPipeline>(node.op)) continue;
    for (const ir::Node& layer : node.body) add(layer.outputs[0]);
  }
}

/// From a graph whose types are the example's, to one of only the nodes that do work.
void place_and_fuse(Program& program, ir::Symbols& symbols, const Target& target) {
  ir::Graph& graph = program.graph;
  const bool rewrites = allows_rewrites(target.options);
  if (rewrites) passes::make_dense_views(graph, symbols);
  place_nodes(graph, symbols.example(), target.backends, target.options);
  if (target.graphs == Graphs::are_kept) program.unfused = std::make_unique<const ir::Graph>(graph);
  make_subgraphs(graph, target.backends);
  if (rewrites) {
    passes::fuse(graph, symbols, [&](passes::Fusion fusion, const ir::Node& node) {
      return node.backend >= 0 && target.backends[node.backend]->takes(fusion, graph, node);
    });
  }
  std::erase_if(graph.nodes, [](const ir::Node& node) { return node.backend == ir::no_backend; });
  for (int position = 0; position < std::ssize(target.backends); ++position) {
    target.backends[position]->choose_storage(graph, position);
  }
  copy_shared_outputs(graph);
}

std::unique_ptr<Program> compile_as(const Stage& stage, ops::Tensors example, const Target& target,
                                    ir::Generality generality, std::vector<std::int64_t>& numbers) {
  std::unique_ptr<Program> program(
      new Program{.serial = next_serial(),
                  .stage_serial = stage.serial,
                  .backends = {target.backends.begin(), target.backends.end()},
                  .threads = target.options.threads,
                  .graph = stage.graph});
  ir::Graph& graph = program->graph;
  renew_weights(graph);
  const bool rewrites = allows_rewrites(target.options);

  ir::Symbols symbols(example);
  const ir::Inputs inputs = ir::read_inputs(graph, example, symbols, generality);
  std::vector<ir::Node> waiting =
      ir::trace(graph, inputs, symbols, rewrites ? ir::Folding::all : ir::Folding::shapes_only);
  if (!waiting.empty()) {
    check_boundary(graph, waiting, target.options);
    program->continuation =
        continuation_of(ir::split_off(graph, std::move(waiting), stage.depth), stage.depth);
  }
  if (rewrites) {
    passes::rewrite_after_tracing(graph);
    ir::trace_new_values(graph, symbols);
  }
  ir::set_shapes(graph, symbols.example());
  check_tensors_fit(graph);
  place_and_fuse(*program, symbols, target);
  list_sizes(*program);
  find_units(*program);

  program->read_inputs = inputs.read;
  numbers.assign(symbols.example().begin(), symbols.example().end());
  program->shapes = std::move(symbols).finish();
  return program;
}

}  // namespace

std::int64_t next_serial() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

Stage::Stage(ir::Graph source, int stages_before)
    : graph(std::move(source)), depth(stages_before), serial(next_serial()) {}

std::unique_ptr<ir::Graph> GraphPool::take(const ir::Graph& graph) {
  {
    const ForkSafeLock lock(mutex_);
    if (!free_.empty()) {
      std::unique_ptr<ir::Graph> copy = std::move(free_.back());
      free_.pop_back();
      return copy;
    }
  }
  auto copy = std::make_unique<ir::Graph>(ir::Graph{graph.values, {}, {}, {}});
  renew_weights(*copy);
  return copy;
}

void GraphPool::give_back(std::unique_ptr<ir::Graph> copy) {
  const ForkSafeLock lock(mutex_);
  free_.push_back(std::move(copy));
}

std::unique_ptr<Program> compile(const Stage& stage, ops::Tensors example, const Target& target,
                                 ir::Generality generality, std::vector<std::int64_t>& symbols) {
  try {
    return compile_as(stage, example, target, generality, symbols);
  } catch (const ir::TooComplex&) {
    check<Unsupported>(generality == ir::Generality::open, "a shape is too large to work out");
  }
  return compile(stage, example, target, ir::Generality::exact, symbols);
}

void check_tensors_fit(const ir::Graph& graph) {
  const Budget* budget = Budget::current();
  if (budget == nullptr || budget->account() == nullptr) return;
  for (const ir::Node& node : graph.nodes) {
    for (const ir::ValueId id : node.outputs) {
      const TensorType& type = graph.type(id);
      if (!type.shape.is_static() || type.bytes() <= budget->account()->limit) continue;
      with_context([&] { return fmt::format("{}: {}", ir::describe(node), type); },
                   [&] { budget->check_room(type.bytes()); });
    }
  }
}

}  // namespace junco::plan
