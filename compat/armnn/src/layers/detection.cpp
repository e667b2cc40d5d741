#include "compose/detection.hpp"

#include <algorithm>

#include "armnn/src/layers/layers.hpp"

namespace armnn::detail {
namespace {

Results detection_post_process(const Call& call) {
  const auto& settings = call.descriptor<DetectionPostProcessDescriptor>();
  const std::int64_t rows = settings.m_MaxDetections;
  const std::int64_t columns = settings.m_MaxClassesPerDetection;
  const std::int64_t classes = settings.m_NumClasses;
  require(rows > 0 && columns > 0 && classes > 0,
          "the numbers of detections and of classes must be positive");
  require(rows <= UINT32_MAX / columns, "{} detections of {} classes do not fit in a dimension",
          rows, columns);
  const std::int64_t boxes = call[2].known_extent(0);
  require(call[0].known_shape() == junco::Shape{1, boxes, 4} &&
              call[1].known_shape() == junco::Shape{1, boxes, classes + 1} &&
              call[2].known_shape() == junco::Shape{boxes, 4},
          "the encodings, scores and anchors must be [1,B,4], [1,B,{}] and [B,4], and are {}, {} "
          "and {}",
          classes + 1, to_string(call[0].known_shape()), to_string(call[1].known_shape()),
          to_string(call[2].known_shape()));

  const Term corners = junco::compose::decode_boxes(
      call[0].reshape({boxes, 4}), call[2],
      {settings.m_ScaleY, settings.m_ScaleX, settings.m_ScaleH, settings.m_ScaleW});
  const Term scores = call[1].real().reshape({boxes, -1}).slice(1, 1);  // without the background
  const std::int64_t reported = settings.m_UseRegularNms ? 1 : std::min(columns, classes);
  const junco::compose::Detections found =
      junco::compose::detect(corners, scores,
                             {.detections = rows,
                              .is_by_class = settings.m_UseRegularNms,
                              .detections_per_class = settings.m_DetectionsPerClass,
                              .classes_per_box = reported,
                              .most_overlap = settings.m_NmsIouThreshold,
                              .least_score = settings.m_NmsScoreThreshold});
  const auto laid_out = [&](const Term& table) {
    return table.reshape({1, rows * reported, -1})
        .then(junco::Pad{{0, 0, 0, rows * (columns - reported), 0, 0}});
  };
  return {laid_out(found.corners), laid_out(found.classes).squeeze({2}),
          laid_out(found.scores).squeeze({2}), (found.count * reported).real()};
}

constexpr Rule detection_table[] = {{LayerType::DetectionPostProcess, detection_post_process}};

}  // namespace

std::span<const Rule> detection_rules() { return detection_table; }

}  // namespace armnn::detail
