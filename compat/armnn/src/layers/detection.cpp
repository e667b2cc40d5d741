#include <algorithm>
#include <cmath>
#include <limits>

#include "armnn/src/layers/layers.hpp"

namespace armnn::detail {
namespace {

using junco::Tensor;
using Settings = DetectionPostProcessDescriptor;

/// The corners [B, 4], from offsets and log sizes that are relative to the anchors.
Expr corners_of(const Expr& encodings, const Expr& anchors, const Settings& settings) {
  const auto pair = [&](float y, float x) {
    return anchors.constant(Tensor::of<float>({2}, {y, x}));
  };
  const Expr sizes = anchors.slice(1, 2, 4);
  const Expr centres =
      encodings.slice(1, 0, 2) / pair(settings.m_ScaleY, settings.m_ScaleX) * sizes +
      anchors.slice(1, 0, 2);
  const Expr growth = (encodings.slice(1, 2, 4) / pair(settings.m_ScaleH, settings.m_ScaleW))
                          .then(junco::UnaryKind::exp);
  const Expr reach = growth * sizes * 0.5;
  return (centres - reach).then(junco::Concat{1}, {centres + reach});
}

/// A list of any length, cut or filled up to `length`.
Expr with_length(const Expr& list, std::int64_t length, double filler = 0) {
  const Expr more = list.like(filler).then(junco::Broadcast{{length}});
  return list.then(junco::Concat{}, {more}).slice(0, 0, length).reshape({length});
}

/// The boxes that suppression keeps, from the best, in lists of `m_MaxDetections`.
struct Kept {
  Expr boxes;
  Expr classes;
  Expr scores;
  Expr count;  ///< of the entries that mean anything
};

/// `scores` is [B, classes].
Kept suppress(const Expr& corners, const Expr& scores, std::int64_t limit,
              const Settings& settings) {
  // The operator wants a score above its bound, and the layer one that reaches its threshold.
  const float threshold = settings.m_NmsScoreThreshold;
  const float bound =
      threshold == 0 ? -std::numeric_limits<float>::min() : std::nextafter(threshold, -INFINITY);
  const Results chosen =
      corners.then(junco::Unsqueeze{{0}})
          .then_all(junco::NonMaxSuppression{},
                    {scores.transpose({1, 0}).then(junco::Unsqueeze{{0}}),
                     corners.constant(Tensor::of<std::int64_t>({1}, {limit})),
                     corners.like(settings.m_NmsIouThreshold), corners.like(bound)});

  const std::int64_t rows = settings.m_MaxDetections;
  const std::int64_t most = std::max(rows, scores.extent(1) * std::min(limit, scores.extent(0)));
  const Results best = with_length(chosen[1], most, -INFINITY).then_all(junco::TopK{rows});
  const auto column = [&](std::int64_t index) {
    return with_length(chosen[0].slice(1, index, index + 1).reshape({-1}), most)
        .then(junco::Gather{}, {best[1]});
  };
  const Expr count = chosen[1].then(junco::ShapeOf{});
  return {column(2), column(1), best[0],
          count.with(junco::BinaryKind::minimum, count.like(static_cast<double>(rows)))};
}

Results detection_post_process(const Call& call) {
  const auto& settings = call.descriptor<Settings>();
  const std::int64_t rows = settings.m_MaxDetections;
  const std::int64_t columns = settings.m_MaxClassesPerDetection;
  const std::int64_t classes = settings.m_NumClasses;
  require(rows > 0 && columns > 0 && classes > 0,
          "the numbers of detections and of classes must be positive");
  const std::int64_t boxes = call[2].extent(0);
  require(call[0].shape() == junco::Shape{1, boxes, 4} &&
              call[1].shape() == junco::Shape{1, boxes, classes + 1} &&
              call[2].shape() == junco::Shape{boxes, 4},
          "the encodings, scores and anchors must be [1,B,4], [1,B,{}] and [B,4], and are {}, {} "
          "and {}",
          classes + 1, to_string(call[0].shape()), to_string(call[1].shape()),
          to_string(call[2].shape()));

  const Expr corners = corners_of(call[0].real().reshape({boxes, 4}), call[2].real(), settings);
  const Expr scores =
      call[1].real().reshape({boxes, -1}).slice(1, 1, classes + 1);  // without the background
  Kept kept =
      settings.m_UseRegularNms
          ? suppress(corners, scores, settings.m_DetectionsPerClass, settings)
          : suppress(corners, scores.reduce(junco::ReduceKind::max, {1}, true), rows, settings);
  const std::int64_t reported = settings.m_UseRegularNms ? 1 : std::min(columns, classes);
  if (!settings.m_UseRegularNms) {
    const Results best = scores.then(junco::Gather{}, {kept.boxes}).then_all(junco::TopK{reported});
    kept.scores = best[0];
    kept.classes = best[1];
  }

  const Expr places = corners.constant(
      Tensor::of<std::int64_t>({rows, 1, 1}, junco::compat::axes_below(static_cast<int>(rows))));
  const Expr is_found = places.then(junco::Compare{junco::Comparison::less}, {kept.count});
  const auto laid_out = [&](const Expr& table, std::int64_t width) {
    const Expr found =
        is_found.then(junco::Select{}, {table.reshape({rows, -1, width}), table.like(0)});
    const Expr entries = found.then(junco::Broadcast{{reported, 1}}).reshape({1, -1, width});
    return entries.then(junco::Pad{{0, 0, 0, rows * (columns - reported), 0, 0}});
  };
  return {laid_out(corners.then(junco::Gather{}, {kept.boxes}), 4),
          laid_out(kept.classes.real(), 1).reshape({1, -1}),
          laid_out(kept.scores, 1).reshape({1, -1}),
          (kept.count * static_cast<double>(reported)).real()};
}

constexpr Rule detection_table[] = {{LayerType::DetectionPostProcess, detection_post_process}};

}  // namespace

std::span<const Rule> detection_rules() { return detection_table; }

}  // namespace armnn::detail
