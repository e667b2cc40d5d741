#pragma once

#include "armnn/descriptors/Elementwise.hpp"
#include "armnn/descriptors/Movement.hpp"
#include "armnn/descriptors/Products.hpp"
#include "armnn/descriptors/Recurrent.hpp"
#include "armnn/descriptors/Statistics.hpp"
#include "armnn/descriptors/Views.hpp"
