#include <algorithm>

#include "armnn/src/raise/raise.hpp"
#include "armnn/src/raise/raiser.hpp"

// Recurrent layers, and TFLite's detection.

namespace armnn::detail::raise {
namespace {

/// Spells out each step. Arm NN's own layer for sequences does not give its last state reliably,
/// and it has none for a GRU.
class Unroller {
 public:
  enum Operand : std::size_t {
    x,
    input_weights,
    hidden_weights,
    input_bias,
    hidden_bias,
    lengths,
    first_hidden,
    first_cell,
    peepholes,
    projection,
    projection_bias,
    norm_scales
  };

  Unroller(const junco::Recurrent& op, const Use& use) : op_(op), use_(use) {}

  Terms unroll() {
    constexpr std::int64_t most_steps = 4096;
    const std::int64_t steps = use_[x].known_extent(0);
    demand(!use_[lengths], "Arm NN has no sequences of several lengths");
    demand(steps > 0 && steps <= most_steps, "only 1 to {} steps are spelled out", most_steps);
    hidden_ = state(first_hidden, 1);
    if (op_.cell == junco::Cell::lstm) cell_ = state(first_cell, 2);
    const Term all_sums = dense(use_[x], use_[input_weights], early(input_bias));
    Terms sequence(steps);
    for (std::int64_t i = 0; i < steps; ++i) {
      const std::int64_t time = op_.reverse ? steps - 1 - i : i;
      step(all_sums.slice(0, time, time + 1).squeeze({0}));
      sequence[time] = hidden_.unsqueeze({0});
    }
    Terms results = {junco::compose::concat(sequence), hidden_};
    if (cell_) results.push_back(cell_);
    return results;
  }

 private:
  Term state(Operand given, std::size_t result) const {
    return use_[given] ? use_[given] : Term(use_.raiser, junco::Tensor(use_.results[result]));
  }

  /// A bias, unless it has to wait for a normalization.
  Term early(Operand bias) const { return use_[norm_scales] ? Term() : use_[bias]; }

  static Term dense(const Term& input, const Term& weights, const Term& bias) {
    return input.then(junco::MatMul{.transpose_b = true}, {weights, bias});
  }

  static Term bounded(const Term& value, float bound) {
    return bound > 0 ? value.then(junco::UnaryKind::clamp, -bound, bound) : value;
  }

  /// One gate's share, of `gates` along an axis.
  static Term share(const Term& all, int gate, int gates, int axis = -1) {
    if (!all) return all;
    const std::int64_t size = all.known_extent(axis) / gates;
    return all.slice(axis, gate * size, (gate + 1) * size);
  }

  Term opened(const Term& sum, const junco::Activation& function) const {
    return activated(bounded(sum, op_.clip), function);
  }

  void step(const Term& from_input) {
    const Term from_hidden = dense(hidden_, use_[hidden_weights], early(hidden_bias));
    const Term sums = from_input + from_hidden;
    if (op_.cell == junco::Cell::rnn) {
      hidden_ = opened(sums, op_.candidate);
    } else if (op_.cell == junco::Cell::lstm) {
      lstm_step(sums);
    } else {
      const Term update = opened(share(sums, 0, 3), op_.gate);
      const Term reset = opened(share(sums, 1, 3), op_.gate);
      const Term recalled = op_.reset_after
                                ? reset * share(from_hidden, 2, 3)
                                : dense(reset * hidden_, share(use_[hidden_weights], 2, 3, 0),
                                        share(use_[hidden_bias], 2, 3));
      const Term candidate = opened(share(from_input, 2, 3) + recalled, op_.candidate);
      hidden_ = (1 - update) * candidate + update * hidden_;
    }
  }

  /// The first three gates may peep at the cell, as it is now.
  Term lstm_gate(const Term& sums, int gate, const junco::Activation& function) const {
    Term sum = share(sums, gate, 4);
    if (use_[peepholes] && gate < 3) sum = sum + share(use_[peepholes], gate, 3) * cell_;
    if (!use_[norm_scales]) return opened(sum, function);
    sum = sum.then(junco::Normalize{.axis = -1, .epsilon = 1e-8F},
                   {share(use_[norm_scales], gate, 4)});
    for (const Operand bias : {input_bias, hidden_bias}) {
      if (use_[bias]) sum = sum + share(use_[bias], gate, 4);
    }
    return opened(sum, function);
  }

  void lstm_step(const Term& sums) {
    const Term input = lstm_gate(sums, 0, op_.gate);
    const Term forget = op_.coupled ? 1 - input : lstm_gate(sums, 2, op_.gate);
    cell_ = bounded(forget * cell_ + input * lstm_gate(sums, 3, op_.candidate), op_.cell_clip);
    hidden_ = lstm_gate(sums, 1, op_.gate) * activated(cell_, op_.cell_output);
    if (!use_[projection]) return;
    hidden_ = bounded(dense(hidden_, use_[projection], use_[projection_bias]), op_.projection_clip);
  }

  const junco::Recurrent& op_;
  const Use& use_;
  Term hidden_;
  Term cell_;
};

Terms raise_recurrent(const junco::Recurrent& op, const Use& use) {
  return Unroller(op, use).unroll();
}

constexpr const char* detection_name = "TFLite_Detection_PostProcess";

/// The reader has checked these options already, when it first read the file.
DetectionPostProcessDescriptor detection_settings(junco::List<junco::Attribute> options) {
  const auto real = [&](std::string_view name, float fallback = 0) {
    const auto found = std::ranges::find(options, name, &junco::Attribute::name);
    if (found == options.end()) return fallback;
    return found->value.dtype() == DType::f32
               ? found->value.values<float>()[0]
               : static_cast<float>(found->value.values<std::int64_t>()[0]);
  };
  const auto count = [&](std::string_view name, float fallback = 0) {
    return static_cast<std::uint32_t>(real(name, fallback));
  };
  DetectionPostProcessDescriptor settings;
  settings.m_MaxDetections = count("max_detections");
  settings.m_MaxClassesPerDetection = count("max_classes_per_detection");
  settings.m_NumClasses = count("num_classes");
  settings.m_UseRegularNms = real("use_regular_nms") != 0;
  if (settings.m_UseRegularNms) settings.m_DetectionsPerClass = count("detections_per_class", 100);
  settings.m_NmsScoreThreshold = real("nms_score_threshold");
  settings.m_NmsIouThreshold = real("nms_iou_threshold");
  settings.m_ScaleX = real("x_scale");
  settings.m_ScaleY = real("y_scale");
  settings.m_ScaleW = real("w_scale");
  settings.m_ScaleH = real("h_scale");
  return settings;
}

Terms raise_detection(const junco::Custom& op, const Use& use) {
  demand(op.op_name == detection_name, "Arm NN has no such layer");
  const DetectionPostProcessDescriptor settings = detection_settings(op.attributes);
  demand(settings.m_MaxClassesPerDetection == 1 || settings.m_UseRegularNms,
         "Arm NN lists several classes for each box in another way");
  demand(use[2].constant() != nullptr, "its anchors are known only at run time");
  // Arm NN wants a score for the background, and no key points.
  const std::int64_t missing = settings.m_NumClasses + 1 - use[1].known_extent(2);
  const Terms inputs = {use[0].slice(2, 0, 4), use[1].then(junco::Pad{{0, 0, 0, 0, missing, 0}})};
  return use.raiser.layer_with(LayerType::DetectionPostProcess,
                               std::make_shared<DetectionPostProcessDescriptor>(settings), inputs,
                               use.results, {held_of(*use[2].constant())});
}

constexpr Raising compound_list[] = {raising<junco::Recurrent, raise_recurrent>,
                                     raising<junco::Custom, raise_detection>};

}  // namespace

bool has_detection(const junco::Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const junco::Graph::Node& node) {
    return node.op.as<junco::NonMaxSuppression>() != nullptr;
  });
}

junco::Options options_that_keep_detection() {
  using junco::List;
  const auto infer = [](List<junco::TensorType> /*operands*/, List<junco::Attribute> options) {
    const DetectionPostProcessDescriptor settings = detection_settings(options);
    const std::int64_t rows =
        std::int64_t{settings.m_MaxDetections} * settings.m_MaxClassesPerDetection;
    return std::vector<junco::TensorType>{{DType::f32, {1, rows, 4}},
                                          {DType::f32, {1, rows}},
                                          {DType::f32, {1, rows}},
                                          {DType::f32, {1}}};
  };
  const auto run = [](List<junco::Tensor>, List<junco::Tensor>, List<junco::Attribute>) {
    throw junco::Unsupported("this graph is only for raising");
  };
  return {.operators = {{.op_name = detection_name, .infer = infer, .run = run}}};
}

std::span<const Raising> compound_raisings() { return compound_list; }

}  // namespace armnn::detail::raise
