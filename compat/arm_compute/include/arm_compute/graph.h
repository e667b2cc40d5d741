#pragma once

// The graph API. A finalized graph becomes one Junco model.

#include "arm_compute/graph/GraphBuilder.h"
#include "arm_compute/graph/GraphManager.h"
#include "arm_compute/graph/Logger.h"
#include "arm_compute/graph/TypePrinter.h"
#include "arm_compute/graph/Utils.h"
#include "arm_compute/graph/frontend/Layers.h"
#include "arm_compute/graph/frontend/Stream.h"
#include "arm_compute/graph/mutators/GraphMutators.h"
#include "arm_compute/graph/nodes/Nodes.h"
#include "arm_compute/graph/printers/DotGraphPrinter.h"
