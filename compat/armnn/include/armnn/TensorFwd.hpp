#pragma once

#include "armnn/Tensor.hpp"
