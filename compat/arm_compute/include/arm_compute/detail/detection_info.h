#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

// The settings of the functions that end a detector.

namespace arm_compute {

struct Coordinates2D {
  int32_t x;
  int32_t y;
};

/// Left, top, right and bottom.
using BBox = std::array<float, 4>;
using LabelBBox = std::map<int, std::vector<BBox>>;

enum class NMSType { LINEAR, GAUSSIAN, ORIGINAL };
enum class DetectionOutputLayerCodeType { CORNER, CENTER_SIZE, CORNER_SIZE, TF_CENTER };

class BoxNMSLimitInfo final {
 public:
  BoxNMSLimitInfo(float least_score = 0.05F, float most_overlap = 0.3F, int detections = 100,
                  bool is_soft = false, NMSType soft_method = NMSType::LINEAR,
                  float soft_sigma = 0.5F, float soft_least_score = 0.001F,
                  bool drops_small = false, float least_size = 1, float image_width = 1,
                  float image_height = 1)
      : least_score_(least_score),
        most_overlap_(most_overlap),
        detections_(detections),
        is_soft_(is_soft),
        soft_method_(soft_method),
        soft_sigma_(soft_sigma),
        soft_least_score_(soft_least_score),
        drops_small_(drops_small),
        least_size_(least_size),
        width_(image_width),
        height_(image_height) {}

  float score_thresh() const { return least_score_; }
  float nms() const { return most_overlap_; }
  int detections_per_im() const { return detections_; }
  bool soft_nms_enabled() const { return is_soft_; }
  NMSType soft_nms_method() const { return soft_method_; }
  float soft_nms_sigma() const { return soft_sigma_; }
  float soft_nms_min_score_thres() const { return soft_least_score_; }
  bool suppress_size() const { return drops_small_; }
  float min_size() const { return least_size_; }
  float im_width() const { return width_; }
  float im_height() const { return height_; }

 private:
  float least_score_, most_overlap_;
  int detections_;
  bool is_soft_;
  NMSType soft_method_;
  float soft_sigma_, soft_least_score_;
  bool drops_small_;
  float least_size_, width_, height_;
};

class PriorBoxLayerInfo final {
 public:
  PriorBoxLayerInfo() = default;
  /// An image size or a step of 0 is worked out from the tensors.
  PriorBoxLayerInfo(std::vector<float> least_sizes, std::vector<float> box_variances,
                    float center_offset, bool flips = true, bool clips = false,
                    std::vector<float> most_sizes = {}, const std::vector<float>& ratios = {},
                    const Coordinates2D& image_size = {0, 0},
                    const std::array<float, 2>& cell_steps = {})
      : least_sizes_(std::move(least_sizes)),
        most_sizes_(std::move(most_sizes)),
        variances_(std::move(box_variances)),
        ratios_{1},
        offset_(center_offset),
        flips_(flips),
        clips_(clips),
        image_size_(image_size),
        steps_(cell_steps) {
    for (const float ratio : ratios) {
      const auto is_same = [&](float known) { return std::fabs(known - ratio) < 1e-6F; };
      if (std::any_of(ratios_.begin(), ratios_.end(), is_same)) continue;
      ratios_.push_back(ratio);
      if (flips) ratios_.push_back(1 / ratio);
    }
  }

  std::vector<float> min_sizes() const { return least_sizes_; }
  std::vector<float> max_sizes() const { return most_sizes_; }
  std::vector<float> variances() const { return variances_; }
  /// 1, then each new ratio that was given, followed by its inverse if they flip.
  std::vector<float> aspect_ratios() const { return ratios_; }
  float offset() const { return offset_; }
  bool flip() const { return flips_; }
  bool clip() const { return clips_; }
  Coordinates2D img_size() const { return image_size_; }
  std::array<float, 2> steps() const { return steps_; }

 private:
  std::vector<float> least_sizes_, most_sizes_, variances_, ratios_;
  float offset_ = 0;
  bool flips_ = true;
  bool clips_ = false;
  Coordinates2D image_size_ = {0, 0};
  std::array<float, 2> steps_ = {};
};

class DetectionOutputLayerInfo final {
 public:
  DetectionOutputLayerInfo()
      : DetectionOutputLayerInfo(0, false, DetectionOutputLayerCodeType::CORNER, 0, 0, 0, 0, 0,
                                 false, 0) {}
  DetectionOutputLayerInfo(int classes, bool shares_boxes, DetectionOutputLayerCodeType code,
                           int detections, float most_overlap, int candidates = -1,
                           int background = -1,
                           float least_score = std::numeric_limits<float>::lowest(),
                           bool codes_hold_variance = false, float overlap_decay = 1)
      : classes_(classes),
        detections_(detections),
        candidates_(candidates),
        background_(background),
        shares_boxes_(shares_boxes),
        codes_hold_variance_(codes_hold_variance),
        code_(code),
        most_overlap_(most_overlap),
        least_score_(least_score),
        overlap_decay_(overlap_decay) {}

  int num_classes() const { return classes_; }
  int num_loc_classes() const { return shares_boxes_ ? 1 : classes_; }
  int keep_top_k() const { return detections_; }
  int top_k() const { return candidates_; }
  int background_label_id() const { return background_; }
  bool share_location() const { return shares_boxes_; }
  bool variance_encoded_in_target() const { return codes_hold_variance_; }
  DetectionOutputLayerCodeType code_type() const { return code_; }
  float nms_threshold() const { return most_overlap_; }
  float confidence_threshold() const { return least_score_; }
  float eta() const { return overlap_decay_; }

 private:
  int classes_, detections_, candidates_, background_;
  bool shares_boxes_, codes_hold_variance_;
  DetectionOutputLayerCodeType code_;
  float most_overlap_, least_score_, overlap_decay_;
};

class DetectionPostProcessLayerInfo final {
 public:
  DetectionPostProcessLayerInfo()
      : DetectionPostProcessLayerInfo(0, 0, 0, 0, 0, {}, false, 0, false) {}
  /// The scales are those of y, x, the height and the width.
  DetectionPostProcessLayerInfo(unsigned int detections, unsigned int classes_per_box,
                                float least_score, float most_overlap, unsigned int classes,
                                std::array<float, 4> scales, bool is_by_class = false,
                                unsigned int detections_per_class = 100, bool dequantizes = true)
      : detections_(detections),
        classes_per_box_(classes_per_box),
        classes_(classes),
        per_class_(detections_per_class),
        least_score_(least_score),
        most_overlap_(most_overlap),
        scales_(scales),
        is_by_class_(is_by_class),
        dequantizes_(dequantizes) {}

  unsigned int max_detections() const { return detections_; }
  unsigned int max_classes_per_detection() const { return classes_per_box_; }
  unsigned int num_classes() const { return classes_; }
  unsigned int detection_per_class() const { return per_class_; }
  float nms_score_threshold() const { return least_score_; }
  float iou_threshold() const { return most_overlap_; }
  float scale_value_y() const { return scales_[0]; }
  float scale_value_x() const { return scales_[1]; }
  float scale_value_h() const { return scales_[2]; }
  float scale_value_w() const { return scales_[3]; }
  bool use_regular_nms() const { return is_by_class_; }
  bool dequantize_scores() const { return dequantizes_; }

 private:
  unsigned int detections_, classes_per_box_, classes_, per_class_;
  float least_score_, most_overlap_;
  std::array<float, 4> scales_;
  bool is_by_class_, dequantizes_;
};

}  // namespace arm_compute
