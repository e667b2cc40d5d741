#include <algorithm>

#include "ops/support/arguments.hpp"
#include "passes/fuse/fusion.hpp"
#include "passes/fuse/moves.hpp"

// Three kinds of value need no memory of their own:
//
//   a slice, or the heads of an attention, that its readers can read where it lies
//   a part of a Concat of channels that a convolution can write in place
//   a Concat that can write straight into the Transpose after it
//
// Any other Slice, Transpose or Broadcast becomes a view of its operand, and a Copy of that.

namespace junco::passes {
namespace {

bool joins_channels(const ir::Graph& graph, const ir::Node& concat) {
  const int rank = graph.type(concat.outputs[0]).shape.rank();
  return ops::resolve_axis(concat.op.as<Concat>()->axis, rank) == rank - 1;
}

/// The channels from `first` on of each of a buffer's pixels.
ir::View channel_slice(const ir::Graph& graph, ir::ValueId buffer, const ir::Dim& first,
                       const ir::Dim& channels) {
  std::vector<ir::Walk> axes = ir::dense_axes(ir::dims_of(graph, buffer));
  axes.back() = channels == 1 ? ir::Walk() : ir::Walk{{channels, 1}};
  return {buffer, first, std::move(axes)};
}

bool is_channel_slice(const ir::Graph& graph, const ir::View& view, const ir::Dims& dims) {
  const ir::Dims whole = ir::dims_of(graph, view.buffer);
  return view.offset.is_constant() && whole.size() == dims.size() && whole.back().is_constant() &&
         view.axes == channel_slice(graph, view.buffer, view.offset, dims.back()).axes;
}

class ViewMaker {
 public:
  explicit ViewMaker(const Fuser& fuser)
      : fuser_(fuser), editor_(fuser.editor), graph_(fuser.graph) {}

  void visit(const ir::Node& node) {
    if (!fuser_.takes(Fusion::strided_copy, node)) return;
    if (node.op.as<Concat>()) {
      if (joins_channels(graph_, node)) place_parts(node);
    } else if (!node.op.as<Transpose>() || !place_concat(node)) {
      read_through(node);
    }
  }

 private:
  void set_view(ir::ValueId id, ir::View view) {
    graph_.values[id].view = std::make_shared<const ir::View>(std::move(view));
  }

  bool can_read_rows(const ir::Node& user, ir::ValueId id, const ir::View& view) const {
    const auto has_one_stride = [](const ir::Walk& axis) { return axis.size() <= 1; };
    if (!fuser_.takes(Fusion::reads_strided_rows, user) || !ir::is_dense(view.axes.back()) ||
        !std::ranges::all_of(view.axes, has_one_stride)) {
      return false;
    }
    const std::span inputs = user.inputs;
    const auto heads = user.op.as<ExtendCache>() ? inputs.subspan(1, 1)
                                                 : inputs.first(user.op.as<Attend>() ? 3 : 1);
    return std::ranges::count(heads, id) == reads_of(user, id);
  }

  bool can_read(const ir::Node& user, ir::ValueId id, const ir::View& view) const {
    if (user.op.as<Concat>()) return fuser_.takes(Fusion::strided_copy, user);
    if (ir::core_of(user).inputs[0] != id || reads_of(user, id) != 1) return false;
    return fuser_.takes(Fusion::strided_copy, user) ||
           (fuser_.takes(Fusion::reads_channel_slice, user) &&
            is_channel_slice(graph_, view, ir::dims_of(graph_, id)));
  }

  void read_through(const ir::Node& node) {
    const ir::ValueId result = node.outputs[0];
    const ir::Dims dims = ir::dims_of(graph_, result);
    const auto elements = moved(elements_of(graph_, node.inputs[0]), graph_, node, fuser_.symbols);
    std::optional<ir::View> view = elements ? as_view(*elements, dims) : std::nullopt;
    if (!view) throw ir::TooComplex();

    const auto reads_in_place = [&](const ir::Node* user) {
      return can_read_rows(*user, result, *view) ||
             (ops::is_one_of<Slice, StridedSlice>(node.op) && can_read(*user, result, *view));
    };
    if (!editor_.is_output(result) && std::ranges::all_of(editor_.users(result), reads_in_place)) {
      set_view(result, std::move(*view));
      return editor_.replace(node, alias(node.inputs[0], result));
    }
    const ir::ValueId from = add_view(graph_, dims, std::move(*view), fuser_.symbols);
    editor_.insert(node, alias(node.inputs[0], from));
    editor_.replace(node, {.op = ir::composite(ir::Copy{}),
                           .inputs = {from},
                           .outputs = {result},
                           .name = ir::describe(node),
                           .backend = node.backend});
  }

  /// Products can write straight into a Concat of channels, which is better still.
  bool place_concat(const ir::Node& transpose) {
    const ir::ValueId joined = transpose.inputs[0];
    const ir::Node* concat = editor_.private_producer(joined);
    if (!concat || !concat->op.as<Concat>() || !fuser_.takes(Fusion::strided_copy, *concat) ||
        joins_channels(graph_, *concat)) {
      return false;
    }
    const auto turned = moved(elements_of(graph_, joined), graph_, transpose, fuser_.symbols);
    const std::optional<ir::Walk> walk = turned ? ir::inverse(turned->walk) : std::nullopt;
    auto view = walk ? as_view({transpose.outputs[0], 0, *walk}, ir::dims_of(graph_, joined))
                     : std::nullopt;
    if (!view) return false;
    set_view(joined, std::move(*view));
    editor_.replace(transpose, alias(joined, transpose.outputs[0]));
    return true;
  }

  bool can_write(ir::ValueId part) const {
    const ir::Node* writer = editor_.private_producer(part);
    if (writer == nullptr || !fuser_.takes(Fusion::writes_channel_slice, *writer)) return false;
    // Only a GEMM takes a residual that is laid out unlike the output.
    return ir::dims_of(graph_, ir::core_of(*writer).outputs[0]) == ir::dims_of(graph_, part) &&
           (ir::epilogue_of(*writer).residual == ir::no_value ||
            fuser_.takes(Fusion::narrow_residual, *writer));
  }

  /// The Concat still copies the other parts.
  void place_parts(const ir::Node& concat) {
    ir::Dim first = 0;
    bool copies = false;
    for (const ir::ValueId part : concat.inputs) {
      const ir::Dim channels = ir::dims_of(graph_, part).back();
      if (can_write(part)) {
        set_view(part, channel_slice(graph_, concat.outputs[0], first, channels));
      } else {
        copies = true;
      }
      first = first + channels;
    }
    if (copies) return;
    ir::Node idle = concat;
    idle.backend = ir::no_backend;
    editor_.replace(concat, std::move(idle));
  }

  const Fuser& fuser_;
  ir::Editor& editor_;
  ir::Graph& graph_;
};

}  // namespace

void make_strided_views(const Fuser& fuser) {
  ViewMaker maker(fuser);
  fuser.editor.for_each_node([&](const ir::Node& node) { maker.visit(node); });
}

}  // namespace junco::passes
