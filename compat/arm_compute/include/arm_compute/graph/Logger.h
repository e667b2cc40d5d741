#pragma once

// As in a Compute Library that is built without logging, these drop their arguments.
#define ARM_COMPUTE_CREATE_DEFAULT_GRAPH_LOGGER()
#define ARM_COMPUTE_LOG_GRAPH(level, message)
#define ARM_COMPUTE_LOG_GRAPH_VERBOSE(message)
#define ARM_COMPUTE_LOG_GRAPH_INFO(message)
#define ARM_COMPUTE_LOG_GRAPH_WARNING(message)
#define ARM_COMPUTE_LOG_GRAPH_ERROR(message)
