#include "kernels/families/family.hpp"

// The build defines JUNCO_FOR_EACH_FAMILY(X) from the files that it compiled for this instruction
// set. The file NAME.cpp defines `add_NAME`.

namespace junco::kernels::JUNCO_ISA {

#define JUNCO_DECLARE(family) void add_##family(Registry& registry);
JUNCO_FOR_EACH_FAMILY(JUNCO_DECLARE)

void add_families(Registry& registry) {
#define JUNCO_ADD(family) add_##family(registry);
  JUNCO_FOR_EACH_FAMILY(JUNCO_ADD)
}

}  // namespace junco::kernels::JUNCO_ISA
