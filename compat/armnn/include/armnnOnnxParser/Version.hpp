#pragma once

#include "armnn/Version.hpp"

// The parser of Arm NN 24.05.
#define ONNX_PARSER_MAJOR_VERSION 24
#define ONNX_PARSER_MINOR_VERSION 6
#define ONNX_PARSER_PATCH_VERSION 0
#define ONNX_PARSER_VERSION "24.6.0"
