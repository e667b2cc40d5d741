#pragma once

#include "arm_compute/core/PixelValue.h"

namespace arm_compute {

struct ScaleKernelInfo {
  ScaleKernelInfo(InterpolationPolicy interpolation, BorderMode border,
                  PixelValue border_value = {}, SamplingPolicy sampling = SamplingPolicy::CENTER,
                  bool uses_padding = true, bool aligns_corners = false,
                  DataLayout layout = DataLayout::UNKNOWN)
      : interpolation_policy(interpolation),
        border_mode(border),
        constant_border_value(border_value),
        sampling_policy(sampling),
        use_padding(uses_padding),
        align_corners(aligns_corners),
        data_layout(layout) {}

  InterpolationPolicy interpolation_policy;
  BorderMode border_mode;
  PixelValue constant_border_value;
  SamplingPolicy sampling_policy;
  bool use_padding;
  bool align_corners;
  DataLayout data_layout;
};

}  // namespace arm_compute
