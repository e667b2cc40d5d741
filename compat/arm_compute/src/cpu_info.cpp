#include <algorithm>
#include <thread>

#include "arm_compute/core/CPP/CPPTypes.h"
#include "junco/graph.hpp"
#include "junco/model.hpp"

namespace arm_compute {
namespace {

int default_threads() {
  junco::Graph graph;  // only a model tells what its options come to
  graph.output("x", graph.input("x", {}));
  return junco::Model(graph).options().threads;
}

bool has_name(const std::vector<std::string>& names, const char* name) {
  return std::ranges::count(names, name) > 0;
}

}  // namespace

CPUInfo::CPUInfo()
    : has_fp16_(has_name(junco::available_precisions(), "f16")),
      has_bf16_(has_name(junco::available_precisions(), "bf16")),
      has_dotprod_(has_name(junco::available_isas(), "dotprod")),
      has_i8mm_(has_name(junco::available_isas(), "i8mm")),
      cores_(std::max(std::thread::hardware_concurrency(), 1U)),
      useful_cores_(default_threads()) {}

CPUInfo& CPUInfo::get() {
  static CPUInfo info;
  return info;
}

}  // namespace arm_compute
