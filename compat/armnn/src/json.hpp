#pragma once

#include <string>
#include <vector>

#include "armnn/src/profiler.hpp"
#include "junco/tensor.hpp"

// Arm NN's reports in JSON. Bytes of a name that are not UTF-8 become U+FFFD.

namespace armnn::detail {

std::string profile_json(ProfilingDetailsMethod details,
                         const std::vector<double>& run_microseconds,
                         const std::vector<Profiler::Step>& steps);

/// One line, with the stored values in one list. NaN and the infinities are strings.
std::string result_json(LayerGuid guid, const std::string& layer, unsigned int slot,
                        const junco::Tensor& tensor);

}  // namespace armnn::detail
