#pragma once

namespace arm_compute {

enum class FFTDirection { Forward, Inverse };

struct FFT1DInfo {
  unsigned int axis = 0;
  FFTDirection direction = FFTDirection::Forward;
};

struct FFT2DInfo {
  unsigned int axis0 = 0;
  unsigned int axis1 = 1;
  FFTDirection direction = FFTDirection::Forward;
};

}  // namespace arm_compute
