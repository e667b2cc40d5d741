#pragma once

#include "half/half.hpp"
