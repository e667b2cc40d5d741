#pragma once

#define STRINGIFY_MACRO(text) #text
#define STRINGIFY_VALUE(macro) STRINGIFY_MACRO(macro)

// The interface of Arm NN 24.05, which this one follows.
#define ARMNN_MAJOR_VERSION 33
#define ARMNN_MINOR_VERSION 1
#define ARMNN_PATCH_VERSION 0
#define ARMNN_VERSION "33.1.0"
