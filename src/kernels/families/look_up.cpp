#include "kernels/look_up.hpp"

#include "kernels/families/arrays.hpp"
#include "kernels/families/family.hpp"
#include "kernels/simd/byte_table.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

void look_up_bytes(const LookUpArgs& args) {
  const ByteTable table(args.table);
  transform<U8>(args, [&](U8 indices) JUNCO_INLINE_LAMBDA { return table(indices); });
}

}  // namespace

void add_look_up(Registry& registry) {
  if (ByteTable::suits_processor()) add_kernel(registry, "bytes", DType::u8, look_up_bytes);
}

}  // namespace junco::kernels::JUNCO_ISA
