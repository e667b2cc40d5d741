#pragma once

#include "arm_compute/detail/conversion.h"
#include "arm_compute/detail/convolution.h"
#include "arm_compute/detail/detection.h"
#include "arm_compute/detail/elementwise.h"
#include "arm_compute/detail/fourier.h"
#include "arm_compute/detail/matrices.h"
#include "arm_compute/detail/movement.h"
#include "arm_compute/detail/normalization.h"
#include "arm_compute/detail/recurrent.h"
#include "arm_compute/detail/reduction.h"
#include "arm_compute/detail/regions.h"
