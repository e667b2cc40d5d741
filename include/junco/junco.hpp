#pragma once

#include "junco/devices.hpp"
#include "junco/error.hpp"
#include "junco/function.hpp"
#include "junco/graph.hpp"
#include "junco/metadata.hpp"
#include "junco/model.hpp"
#include "junco/op.hpp"
#include "junco/options.hpp"
#include "junco/profile.hpp"
#include "junco/session.hpp"
#include "junco/tensor.hpp"
#include "junco/workers.hpp"
