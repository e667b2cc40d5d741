#include "backends/backend.hpp"

namespace junco::backends {

std::unique_ptr<Backend> make_cpu_backend(const Settings& settings) {
  return make_reference_backend(settings);
}

}  // namespace junco::backends
