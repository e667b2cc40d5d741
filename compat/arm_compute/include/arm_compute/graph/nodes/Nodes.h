#pragma once

#include "arm_compute/graph/nodes/arithmetic.h"
#include "arm_compute/graph/nodes/detection.h"
#include "arm_compute/graph/nodes/movement.h"
#include "arm_compute/graph/nodes/products.h"
