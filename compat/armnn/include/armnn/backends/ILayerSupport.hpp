#pragma once

#include "armnn/BackendHelper.hpp"
