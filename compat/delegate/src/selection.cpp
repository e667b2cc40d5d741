#include "delegate/src/selection.hpp"

#include <algorithm>

#include "armnn/Logging.hpp"
#include "delegate/src/resources.hpp"
#include "delegate/src/writer.hpp"
#include "junco/graph.hpp"

namespace armnnDelegate::detail {
namespace {

/// Why the operator stays with LiteRT whatever the reader says. Null if nothing holds it there.
const char* reason_to_leave(const litert::Context& context, const Operator& op) {
  using enum schema::Builtin;
  switch (op.builtin) {
    case DELEGATE: return "another delegate has it";
    case RANDOM_UNIFORM:
    case RANDOM_STANDARD_NORMAL:
    case MULTINOMIAL: return "Junco would draw other numbers from the same seed";
    case IF:
    case WHILE:
    case CALL:
    case STABLEHLO_CASE:
    case STABLEHLO_COMPOSITE:
    case STABLEHLO_REDUCE_WINDOW:
    case STABLEHLO_SCATTER: return "it calls subgraphs, which are delegated by themselves";
    default: break;
  }
  const auto is_unusual = [&](int index) {
    return index == litert::no_tensor || context.tensors[index].is_variable;
  };
  return std::ranges::any_of(op.outputs, is_unusual) ? "a result is a variable, or is left out"
                                                     : nullptr;
}

/// The reader's message, without its own numbering of the operator.
std::string without_place(const std::string& message) {
  const std::size_t start = message.find("): ");
  return start == std::string::npos ? message : message.substr(start + 3);
}

}  // namespace

Selection::Selection(litert::Context& context, std::shared_ptr<const Settings> settings)
    : context_(context), settings_(std::move(settings)), operators_(operators_of(context)) {
  if (operators_.empty() || is_initializer(context)) return;

  // LiteRT tells a subgraph's outputs only as those of a partition of all its nodes.
  Indices all(operators_.size());
  std::ranges::transform(operators_, all.begin(), &Operator::node);
  litert::Partition* partitions = nullptr;
  int count = 0;
  check_status(context.preview_partitions(&context, new_array(all).get(), &partitions, &count),
               "partition the nodes");
  for (const litert::Partition& partition : std::span(partitions, count)) {
    for (const int output : litert::items(partition.outputs)) read_by_litert_.insert(output);
  }

  if (count == 1 && take_whole({read_by_litert_.begin(), read_by_litert_.end()})) {
    taken_ = all;
  } else {
    take_each();
  }
  ARMNN_LOG(info) << "the delegate takes " << taken_.size() << " of " << all.size() << " nodes";
}

bool Selection::take_whole(const Indices& outputs) {
  const auto must_stay = [&](const Operator& op) {
    return reason_to_leave(context_, op) != nullptr;
  };
  if (outputs.empty() || std::ranges::any_of(operators_, must_stay)) return false;
  try {
    std::optional<Fragment> fragment =
        with_initializers(subgraph_of(context_, operators_, outputs));
    if (!fragment) return false;
    auto kernel = std::make_unique<Kernel>(std::move(*fragment), settings_);
    kernel->load();
    whole_ = std::move(kernel);
    return true;
  } catch (const std::exception& error) {
    ARMNN_LOG(debug) << "the subgraph does not load as a whole: " << error.what();
    return false;
  }
}

void Selection::take_each() {
  Shapes shapes;
  std::string reasons;
  for (std::size_t place = 0; place < operators_.size(); ++place) {
    const Operator& op = operators_[place];
    try {
      try_alone(op, shapes);
    } catch (const std::exception& error) {
      const std::string reason = fmt::format("{}: {}", describe(op), without_place(error.what()));
      ARMNN_LOG(warning) << "the interpreter keeps " << reason;
      reasons += "\n  " + reason;
      read_by_litert_.insert(op.inputs.begin(), op.inputs.end());
      continue;
    }
    taken_.push_back(op.node);
    if (std::ranges::all_of(op.inputs, [&](int index) { return is_constant(index); })) {
      for (const int output : op.outputs) derived_[output] = place;
    }
  }
  check(reasons.empty() || !settings_->options.TfLiteRuntimeFallbackDisabled(),
        "disable-tflite-runtime-fallback is set, but the delegate cannot take:{}", reasons);
}

/// Throws unless the operator can be taken. `shapes` collects those that the reader works out,
/// since LiteRT has not done so yet, and a file's may be stale.
void Selection::try_alone(const Operator& op, Shapes& shapes) const {
  if (const char* reason = reason_to_leave(context_, op)) fail("{}", reason);
  check(!uses_resources(context_, op),
        "resources are taken only with a whole subgraph, and only if no other may share them");
  const auto place = static_cast<std::size_t>(&op - operators_.data());
  const std::vector<std::uint8_t> file =
      write_file({subgraph_of(context_, with_constants({place}), op.outputs)}, shapes);
  const std::vector<junco::Port> results =
      junco::Graph::from_bytes(std::as_bytes(std::span(file))).outputs();
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    const junco::Shape& shape = results[i].type.shape;
    const int output = op.outputs[i];
    if (shape.has_rank()) shapes[output] = litert_shape(context_.tensors[output], shape);
  }
}

bool Selection::is_constant(int tensor) const {
  return tensor == litert::no_tensor || derived_.contains(tensor) ||
         context_.tensors[tensor].allocation == litert::Allocation::constant;
}

/// The operators at these places, and those that derive their constants.
std::vector<Operator> Selection::with_constants(std::set<std::size_t> places) const {
  std::vector<Operator> operators;
  while (!places.empty()) {
    const std::size_t last = places.extract(std::prev(places.end())).value();
    operators.push_back(operators_[last]);
    for (const int input : operators_[last].inputs) {
      if (const auto found = derived_.find(input); found != derived_.end())
        places.insert(found->second);
    }
  }
  std::ranges::reverse(operators);
  return operators;
}

std::unique_ptr<Kernel> Selection::kernel_for(const litert::Partition& partition) {
  if (whole_) return std::move(whole_);
  const std::span<const int> listed = litert::items(partition.nodes);
  const std::set<int> nodes(listed.begin(), listed.end());
  const auto is_needed = [&](int output) {
    return !derived_.contains(output) || read_by_litert_.contains(output);
  };
  std::set<std::size_t> places;
  for (std::size_t place = 0; place < operators_.size(); ++place) {
    const Operator& op = operators_[place];
    if (nodes.contains(op.node) && std::ranges::any_of(op.outputs, is_needed)) places.insert(place);
  }
  Indices outputs;
  std::ranges::copy_if(litert::items(partition.outputs), std::back_inserter(outputs), is_needed);
  return std::make_unique<Kernel>(
      Fragment{subgraph_of(context_, with_constants(std::move(places)), std::move(outputs))},
      settings_);
}

}  // namespace armnnDelegate::detail
