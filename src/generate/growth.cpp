#include <map>
#include <utility>

#include "formats/term.hpp"
#include "generate/ports.hpp"
#include "generate/rewrites.hpp"
#include "ops/support/arguments.hpp"

namespace junco::generate {
namespace {

using compose::Term;

const ir::Node* node_giving(const ir::Graph& graph, const std::vector<int>& producers,
                            ir::ValueId id) {
  return id != ir::no_value && producers[id] >= 0 ? &graph.nodes[producers[id]] : nullptr;
}

class RowWriter {
 public:
  RowWriter(ir::Graph& graph, const std::vector<CachePorts>& caches)
      : graph_(graph), emitter_(graph, "cache") {
    const std::vector<int> producers = ir::find_producers(graph);
    for (const CachePorts& ports : caches) {
      const Growing cache{ports, *axis_of_concat(graph, producers, ports)};
      by_past_[graph.inputs[ports.past].value] = cache;
      by_present_[graph.outputs[ports.present].value] = cache;
    }
    length_ = Term(emitter_, graph.add_input(past_length_name, {DType::i64, {1}}));
  }

  void run() {
    for (ir::Node& node : std::exchange(graph_.nodes, {})) {
      for (ir::ValueId& id : node.inputs) {
        if (const auto other = replacements_.find(id); other != replacements_.end()) {
          id = other->second;
        }
      }
      emitter_.name = node.name;
      if (const auto cache = by_present_.find(node.outputs[0]); cache != by_present_.end()) {
        replacements_[node.outputs[0]] = write(node, cache->second);
      } else if (node.op.as<ShapeOf>() && by_past_.contains(node.inputs[0])) {
        replacements_[node.outputs[0]] =
            shape_of_past(node.inputs[0]).cast(node.op.as<ShapeOf>()->index_type);
      } else {
        for (ir::ValueId& id : node.inputs) id = by_past_.contains(id) ? filled_part(id) : id;
        graph_.nodes.push_back(std::move(node));
      }
    }
  }

 private:
  struct Growing {
    CachePorts ports;
    int axis;
  };

  Term first_rows(const Term& buffer, int axis, const Term& count) const {
    return buffer.slice_between(axis, Term::list(emitter_, {0}), count);
  }

  ir::ValueId filled_part(ir::ValueId past) const {
    return first_rows(Term(emitter_, past), by_past_.at(past).axis, length_);
  }

  /// Without a value of that shape, so that a length of 0 or 1 needs no program of its own.
  Term shape_of_past(ir::ValueId past) const {
    const Term buffer(emitter_, past);
    const int axis = by_past_.at(past).axis;
    return compose::concat({buffer.extents(0, axis), length_, buffer.extents(axis + 1)});
  }

  /// Returns what the Concat gave.
  Term write(const ir::Node& concat, const Growing& cache) {
    const Term buffer(emitter_, concat.inputs[0]);
    const Term rows(emitter_, concat.inputs[1]);
    const Shape shape = buffer.known_shape();
    const bool has_heads = shape.rank() == 4 && cache.axis == 2;
    const auto as_heads = [&](const Term& x) {
      if (has_heads) return x;
      return x.reshape({1, Shape(std::span(shape.begin(), cache.axis)).elements(), -1,
                        Shape(std::span(shape.begin() + cache.axis + 1, shape.end())).elements()});
    };
    Term written = as_heads(buffer).then(ExtendCache{}, {as_heads(rows), length_});
    if (!has_heads) written = written.reshape(compose::ints_of(shape));
    graph_.outputs[cache.ports.present].value = written;
    if (!total_) total_ = length_ + rows.extent(cache.axis);
    return first_rows(written, cache.axis, total_);
  }

  ir::Graph& graph_;
  formats::Emitter emitter_;
  std::map<ir::ValueId, Growing> by_past_;
  std::map<ir::ValueId, Growing> by_present_;
  std::map<ir::ValueId, ir::ValueId> replacements_;
  Term length_;
  Term total_;  // with the new rows
};

}  // namespace

std::optional<int> axis_filled_in_place(const ir::Graph& graph, const std::vector<int>& producers,
                                        const CachePorts& cache) {
  const ir::Node* node = node_giving(graph, producers, graph.outputs[cache.present].value);
  if (!node || !node->op.as<ExtendCache>() || node->inputs[0] != graph.inputs[cache.past].value) {
    return {};
  }
  return 2;
}

std::int64_t least_sliding_rows(const ir::Graph& graph, const std::vector<int>& producers,
                                ir::ValueId past) {
  for (const ir::Node& node : graph.nodes) {
    const Attend* attend = node.op.as<Attend>();
    for (std::size_t side = 1; attend != nullptr && side <= 2; ++side) {
      const ir::Node* extension = node_giving(graph, producers, node.inputs[side]);
      if (extension && extension->op.as<ExtendCache>() && extension->inputs[0] == past) {
        return attend->before + 1;
      }
    }
  }
  return 0;
}

std::optional<int> axis_of_concat(const ir::Graph& graph, const std::vector<int>& producers,
                                  const CachePorts& cache) {
  const ir::ValueId past = graph.inputs[cache.past].value;
  const ir::Node* node = node_giving(graph, producers, graph.outputs[cache.present].value);
  if (!node || !node->op.as<Concat>() || node->inputs.size() != 2 || node->inputs[0] != past ||
      !graph.type(past).shape.has_rank() || !graph.type(node->inputs[1]).shape.has_rank()) {
    return {};
  }
  const int axis = ops::resolve_axis(node->op.as<Concat>()->axis, graph.type(past).shape.rank());
  if (graph.type(past).shape[axis] != Shape::unknown) return {};
  return axis;
}

void write_rows_in_place(ir::Graph& graph, const std::vector<CachePorts>& caches) {
  if (!caches.empty()) RowWriter(graph, caches).run();
}

}  // namespace junco::generate
