#pragma once

#include <array>
#include <cstddef>

// The settings of the functions that propose regions of an image, and read them.

namespace arm_compute {

class ROIPoolingLayerInfo final {
 public:
  /// With 0 `samples` along each side of a bin, there is one for each pixel.
  ROIPoolingLayerInfo(unsigned int width, unsigned int height, float scale,
                      unsigned int samples = 0)
      : width_(width), height_(height), samples_(samples), scale_(scale) {}

  unsigned int pooled_width() const { return width_; }
  unsigned int pooled_height() const { return height_; }
  unsigned int sampling_ratio() const { return samples_; }
  float spatial_scale() const { return scale_; }

 private:
  unsigned int width_, height_, samples_;
  float scale_;
};

class GenerateProposalsInfo {
 public:
  GenerateProposalsInfo(float image_width, float image_height, float image_scale,
                        float feature_scale = 1, int candidates = 6000, int proposals = 300,
                        float most_overlap = 0.7F, float least_size = 16, size_t box_values = 4)
      : width_(image_width),
        height_(image_height),
        image_scale_(image_scale),
        feature_scale_(feature_scale),
        most_overlap_(most_overlap),
        least_size_(least_size),
        candidates_(candidates),
        proposals_(proposals),
        box_values_(box_values) {}

  float im_width() const { return width_; }
  float im_height() const { return height_; }
  float im_scale() const { return image_scale_; }
  float spatial_scale() const { return feature_scale_; }
  float nms_thres() const { return most_overlap_; }
  float min_size() const { return least_size_; }
  int pre_nms_topN() const { return candidates_; }
  int post_nms_topN() const { return proposals_; }
  size_t values_per_roi() const { return box_values_; }

 private:
  float width_, height_, image_scale_, feature_scale_, most_overlap_, least_size_;
  int candidates_, proposals_;
  size_t box_values_;
};

class ComputeAnchorsInfo {
 public:
  ComputeAnchorsInfo(float width, float height, float scale, size_t box_values = 4)
      : width_(width), height_(height), scale_(scale), box_values_(box_values) {}

  float feat_width() const { return width_; }
  float feat_height() const { return height_; }
  float spatial_scale() const { return scale_; }
  size_t values_per_roi() const { return box_values_; }

 private:
  float width_, height_, scale_;
  size_t box_values_;
};

class BoundingBoxTransformInfo final {
 public:
  /// By default, a side grows at most 1000 / 16 times.
  BoundingBoxTransformInfo(float image_width, float image_height, float image_scale,
                           bool scales_back = false,
                           const std::array<float, 4>& divisors = {{1, 1, 1, 1}},
                           bool ends_are_inside = false, float most_log_growth = 4.1351666F)
      : width_(image_width),
        height_(image_height),
        scale_(image_scale),
        most_log_growth_(most_log_growth),
        divisors_(divisors),
        scales_back_(scales_back),
        ends_are_inside_(ends_are_inside) {}

  float img_width() const { return width_; }
  float img_height() const { return height_; }
  float scale() const { return scale_; }
  float bbox_xform_clip() const { return most_log_growth_; }
  std::array<float, 4> weights() const { return divisors_; }
  bool apply_scale() const { return scales_back_; }
  bool correct_transform_coords() const { return ends_are_inside_; }

 private:
  float width_, height_, scale_, most_log_growth_;
  std::array<float, 4> divisors_;
  bool scales_back_, ends_are_inside_;
};

}  // namespace arm_compute
