#include "generate/network.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "generate/rewrites.hpp"
#include "junco/metadata.hpp"
#include "runtime/loading.hpp"
#include "runtime/options.hpp"
#include "runtime/signatures.hpp"

namespace junco::generate {
namespace {

/// Such as `"a", "b" and 7 more`.
std::string list_ports(const std::vector<ir::Port>& ports) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> names;
  for (const ir::Port& port : std::span(ports).first(std::min(ports.size(), most_named))) {
    names.push_back(fmt::format("\"{}\"", name_of(port)));
  }
  const std::size_t more = ports.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

/// Such as "prefill_128". One for pictures or adapters has more words, and more inputs.
bool is_plain_prefill(std::string_view signature) {
  constexpr std::string_view word = "prefill";
  return signature.starts_with(word) &&
         signature.find_first_not_of("_0123456789", word.size()) == std::string_view::npos;
}

/// Makes the stages of a Network from the graphs of its file.
class Assembler {
 public:
  explicit Assembler(Network& network) : network_(network), config_(network.folder.config) {}

  void add_decoder(std::vector<ir::Graph> graphs) {
    const auto decode = std::ranges::find(graphs, "decode", &ir::Graph::signature);
    if (decode == graphs.end()) {
      // The reader lists only the signatures that it can run.
      if (const auto& metadata = graphs[0].metadata;
          metadata && metadata->unsupported_signatures.contains("decode")) {
        throw Unsupported(metadata->unsupported_signatures.at("decode"));
      }
      runtime::check_can_run(graphs[0]);
      return add_body(std::move(graphs[0]));
    }
    if (decode == graphs.begin()) runtime::check_can_run(*decode);
    has_fixed_caches_ = true;
    add_body(std::move(*decode));
    for (ir::Graph& graph : graphs) {
      if (is_plain_prefill(graph.signature) && !graph.inputs.empty()) {
        add_prefill(std::move(graph));
      }
    }
  }

  bool lacks_cross() const {
    return network_.cross.updates.empty() &&
           std::ranges::count(network_.slots, Slot::Kind::cross, &Slot::kind) > 0;
  }

  /// Keeps, of the graph for a text's first tokens, what makes the keys and values of the encoder.
  void add_cross(ir::Graph graph) {
    std::vector<ir::Port> outputs;
    for (std::size_t slot = 0; slot < network_.slots.size(); ++slot) {
      if (network_.slots[slot].kind != Slot::Kind::cross) continue;
      const std::string& name = network_.slots[slot].name;
      const std::optional<std::size_t> present = find_present(graph, name, config_);
      check<InvalidModel>(present.has_value(), "no output gives the input \"{}\"", name);
      outputs.push_back(graph.outputs[*present]);
      network_.cross.updates.push_back(slot);
    }
    graph.outputs = std::move(outputs);
    widen_ports(graph);
    // Exporters take the batch's size from the tokens' rows, which would keep all the layers.
    if (const auto tokens = find_input(graph, Role::tokens, config_)) fix_shape(graph, *tokens);
    add_stage(std::move(graph), network_.cross);
    check<Unsupported>(std::ranges::count(network_.cross.feeds, Role::slot, &Feed::role) == 0,
                       "the encoder's keys and values depend on a cache");
  }

  /// Makes engines of the graphs that were added since the last call. They share their weights.
  void make_engines(const Tensor& file) {
    const auto engines =
        runtime::Engine::for_signatures(std::exchange(graphs_, {}), network_.options, file);
    for (std::size_t i = 0; i < engines.size(); ++i) stages_[i]->engine = engines[i];
    stages_.clear();
    network_.prefills.assign(prefills_.begin(), prefills_.end());
    std::ranges::sort(network_.prefills, {}, &Stage::rows);
  }

 private:
  void add_body(ir::Graph graph) {
    check_is_decoder(graph);
    std::optional<ir::Graph> first;
    if (const auto flag = find_input(graph, Role::cache_branch, config_)) {
      if (std::ranges::any_of(graph.inputs, is_cross_cache, name_of)) {
        fix_input(first.emplace(graph), *flag, 0);
      }
      fix_input(graph, *flag, 1);
      network_.may_lack_causal_mask = true;
    }
    // To these models 0 means all, and the head is then given the rows that are wanted.
    if (const auto kept = find_input(graph, Role::logits_to_keep, config_))
      fix_input(graph, *kept, 0);

    const ir::Port logits = graph.outputs[*find_logits(graph, config_)];
    Stage& body = network_.body;
    body.rows = fixed_rows(graph);
    check<Unsupported>(body.rows <= 1,
                       "a decoder must be able to take one token, and this takes {}", body.rows);
    keep_slot_outputs(graph, body);
    graph.outputs.push_back(logits);
    widen_ports(graph);
    lay_out_slots(graph);
    if (const auto mask = find_input(graph, Role::mask, config_)) count_mask(graph, *mask);
    read_vocabulary_size(graph);
    network_.has_independent_rows = !mixes_rows(graph);

    graphs_.push_back(split_head(graph));
    stages_.push_back(&network_.head);
    add_stage(std::move(graph), body);
    if (first) add_cross(std::move(*first));
  }

  void add_prefill(ir::Graph graph) {
    check<InvalidModel>(find_input(graph, Role::tokens, config_) && fixed_rows(graph) > 0,
                        "signature \"{}\" takes no fixed number of tokens", graph.signature);
    Stage& prefill = prefills_.emplace_back();
    prefill.rows = fixed_rows(graph);
    keep_slot_outputs(graph, prefill);
    widen_ports(graph);
    add_stage(std::move(graph), prefill);
  }

  void check_is_decoder(const ir::Graph& graph) const {
    const auto is_kept = [&](const ir::Port& input) {
      return !role_of(input, config_) && find_present(graph, name_of(input), config_);
    };
    check<InvalidModel>(find_input(graph, Role::tokens, config_).has_value(),
                        "not a decoder: no input takes tokens; it has {}",
                        list_ports(graph.inputs));
    check<InvalidModel>(find_logits(graph, config_).has_value(),
                        "not a decoder: no output gives logits; it has {}",
                        list_ports(graph.outputs));
    check<InvalidModel>(
        std::ranges::any_of(graph.inputs, is_kept),
        "not a decoder with a cache: no input takes past keys and values; it has {}",
        list_ports(graph.inputs));
    check<Unsupported>(graph.state.empty(), "a decoder with variables or random operators");
  }

  std::int64_t fixed_rows(const ir::Graph& graph) const {
    const Shape& shape =
        graph.type(graph.inputs[*find_input(graph, Role::tokens, config_)].value).shape;
    return shape.rank() > 0 ? std::max<std::int64_t>(shape[shape.rank() - 1], 0) : 0;
  }

  std::optional<std::size_t> slot_named(const std::string& name) const {
    const auto found = std::ranges::find(network_.slots, name, &Slot::name);
    if (found == network_.slots.end()) return {};
    return found - network_.slots.begin();
  }

  /// Leaves the graph only the outputs that update slots. The body's inputs make the slots.
  void keep_slot_outputs(ir::Graph& graph, Stage& stage) {
    std::vector<ir::Port> outputs;
    for (const ir::Port& input : graph.inputs) {
      const std::string& name = name_of(input);
      const std::optional<std::size_t> present = find_present(graph, name, config_);
      if (role_of(input, config_) || (!present && !is_cross_cache(name))) continue;
      if (&stage == &network_.body) {
        network_.slots.push_back(
            {name, is_cross_cache(name) ? Slot::Kind::cross : Slot::Kind::state, {}});
      }
      if (is_cross_cache(name) || !slot_named(name)) continue;
      outputs.push_back(graph.outputs[*present]);
      stage.updates.push_back(*slot_named(name));
    }
    graph.outputs = std::move(outputs);
  }

  /// Finds how the body updates each slot, and has it do so in place where it can.
  void lay_out_slots(ir::Graph& graph) {
    const std::vector<int> producers = ir::find_producers(graph);
    std::vector<CachePorts> joined;
    for (std::size_t present = 0; present < network_.body.updates.size(); ++present) {
      Slot& slot = network_.slots[network_.body.updates[present]];
      const auto input = std::ranges::find(graph.inputs, slot.name, name_of);
      const CachePorts cache{static_cast<std::size_t>(input - graph.inputs.begin()), present};
      slot.axis = axis_of_concat(graph, producers, cache);
      if (slot.axis) {
        joined.push_back(cache);
      } else {
        slot.axis = axis_filled_in_place(graph, producers, cache);
      }
      slot.type = graph.type(input->value);
      slot.type.shape =
          empty_shape(slot, graph.type(graph.outputs[present].value).shape,
                      slot.axis ? 0 : least_sliding_rows(graph, producers, input->value));
      if (slot.axis) {
        Shape& shape = graph.values[input->value].type.shape;
        shape = slot.type.shape;
        shape[*slot.axis] = Shape::unknown;
      }
      if (slot.axis || (has_fixed_caches_ && slot.name.starts_with("kv_cache"))) {
        slot.kind = Slot::Kind::rows;
      }
    }
    write_rows_in_place(graph, joined);
    if (has_fixed_caches_) read_capacity(graph);
  }

  /// Of the slot for one text of no tokens. A state of any length starts with so many rows.
  Shape empty_shape(const Slot& slot, const Shape& present, std::int64_t rows) const {
    Shape shape = slot.type.shape;
    check<Unsupported>(shape.has_rank(), "input \"{}\" has no shape", slot.name);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (axis == slot.axis) shape[axis] = 0;
      if (shape[axis] != Shape::unknown) continue;
      if (present.rank() == shape.rank() && present[axis] > 0) {
        shape[axis] = present[axis];
      } else if (axis == 0) {
        shape[axis] = 1;
      } else if (axis == shape.rank() - 2 && !slot.axis) {
        shape[axis] = rows;
      } else {
        check<Unsupported>(axis == shape.rank() - 1 && config_.head_size,
                           "input \"{}\" is {}, and no config.json or genai_config.json gives the "
                           "extent of axis {}",
                           slot.name, slot.type, axis);
        shape[axis] = *config_.head_size;
      }
    }
    return shape;
  }

  /// LiteRT's caches are [1, capacity, heads, size], unless its keys and values differ in shape:
  /// the keys are then [1, heads, capacity, size].
  void read_capacity(const ir::Graph& graph) {
    std::int64_t capacity = 0;
    const std::optional<std::size_t> keys = slot_named("kv_cache_k_0");
    const std::optional<std::size_t> values = slot_named("kv_cache_v_0");
    if (const auto mask = find_input(graph, Role::score_mask, config_)) {
      const Shape& shape = graph.type(graph.inputs[*mask].value).shape;
      capacity = shape.rank() > 0 ? shape[shape.rank() - 1] : 0;
    } else if (keys && values) {
      const Shape& shape = network_.slots[*keys].type.shape;
      capacity = shape[shape == network_.slots[*values].type.shape ? 1 : 2];
    }
    check<Unsupported>(capacity > 0, "neither a mask nor kv_cache_k_0 gives the cache's length");
    network_.context_length = capacity;
  }

  void read_vocabulary_size(const ir::Graph& graph) {
    const TensorType& logits = graph.type(graph.outputs.back().value);
    check<Unsupported>(logits.dtype == DType::f32 && logits.shape.rank() >= 2,
                       "the logits must be rows of floats, and are {}", logits);
    const std::int64_t columns = logits.shape[logits.shape.rank() - 1];
    network_.vocabulary_size = columns > 0 ? columns : config_.vocabulary_size.value_or(0);
    check<Unsupported>(network_.vocabulary_size > 0,
                       "neither the model nor a config.json gives the vocabulary's size");
  }

  Feed feed_for(const ir::Graph& graph, const ir::Port& input) {
    if (const std::optional<std::size_t> slot = slot_named(name_of(input))) {
      return {Role::slot, *slot};
    }
    const std::optional<Role> role = role_of(input, config_);
    const TensorType& type = graph.type(input.value);
    const bool is_known = role && role != Role::cache_branch && role != Role::logits_to_keep;
    check<Unsupported>(is_known && (role != Role::score_mask || type.shape.is_static()),
                       "a generator has nothing to give to the input \"{}\", of {}", name_of(input),
                       type);
    if (role == Role::encoder_output) network_.encoder_output = type;
    return {*role};
  }

  void add_stage(ir::Graph graph, Stage& stage) {
    remove_unused_inputs(graph);
    for (const ir::Port& input : graph.inputs) stage.feeds.push_back(feed_for(graph, input));
    graphs_.push_back(std::move(graph));
    stages_.push_back(&stage);
  }

  Network& network_;
  const Config& config_;
  bool has_fixed_caches_ = false;
  std::deque<Stage> prefills_;
  // Those that have no engine yet.
  std::vector<ir::Graph> graphs_;
  std::vector<Stage*> stages_;
};

}  // namespace

Network load_network(const std::filesystem::path& path, const Options& options,
                     const std::string& variant) {
  Network network{.options = runtime::resolve(options)};
  network.folder = find_files(path, variant);
  network.context_length = network.folder.config.context_length;
  network.may_lack_causal_mask =
      network.folder.decoder.filename().string().starts_with("decoder_with_past");

  Assembler assembler(network);
  const auto load = [&](const std::filesystem::path& file, const auto& add) {
    runtime::Loading loading(file, network.options);
    loading.finish_with([&] {
      add(loading.read());
      assembler.make_engines(loading.file());
      return true;
    });
  };
  load(network.folder.decoder,
       [&](std::vector<ir::Graph> graphs) { assembler.add_decoder(std::move(graphs)); });
  if (assembler.lacks_cross()) {
    check<InvalidModel>(!network.folder.first_decoder.empty(),
                        "{}: it takes the encoder's keys and values, and no decoder_model.onnx "
                        "beside it makes them",
                        network.folder.decoder.string());
    load(network.folder.first_decoder,
         [&](std::vector<ir::Graph> graphs) { assembler.add_cross(std::move(graphs[0])); });
  }
  return network;
}

}  // namespace junco::generate
