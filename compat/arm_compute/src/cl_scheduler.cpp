#include "arm_compute/runtime/CL/CLScheduler.h"
#include "junco/junco.hpp"

namespace arm_compute {

CLScheduler& CLScheduler::get() {
  static CLScheduler scheduler;
  return scheduler;
}

void CLScheduler::default_init(ICLTuner*) {
  junco::Graph graph;
  graph.output("x", graph.input("x", {}));
  const junco::Model opens_the_device(graph, {.backends = {"opencl"}});
  is_initialised_ = true;
}

CLKernelLibrary& CLKernelLibrary::get() {
  static CLKernelLibrary library;
  return library;
}

bool opencl_is_available() { return !junco::opencl_devices().empty(); }

}  // namespace arm_compute
