#include "backends/cpu/casts.hpp"

namespace junco::backends::cpu {

template <>
bool supports(const Cast&, const Site&) {
  return true;
}

template <>
void lower(const Cast&, Lowering& lowering) {
  lower_cast(lowering.site().id(0), lowering.job().output, lowering);
}

}  // namespace junco::backends::cpu
