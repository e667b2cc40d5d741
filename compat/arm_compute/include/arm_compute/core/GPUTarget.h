#pragma once

namespace arm_compute {

/// Mali's models. Programs name them, and Junco tunes for the device that it finds.
// clang-format off
enum class GPUTarget {
  UNKNOWN = 0x101, GPU_ARCH_MASK = 0xF00, GPU_GENERATION_MASK = 0x0F0,
  MIDGARD = 0x100, T600 = 0x110, T700 = 0x120, T800 = 0x130,
  BIFROST = 0x200, G71 = 0x210, G72 = 0x220, G51, G51BIG, G51LIT, G31, G76 = 0x230, G52, G52LIT,
  VALHALL = 0x300, G77 = 0x310, G57, G78 = 0x320, G68, G78AE = 0x330, G710 = 0x340, G610, G510, G310,
  G715 = 0x350, G615,
  FIFTHGEN = 0x400, G720 = 0x410, G620
};
// clang-format on

inline GPUTarget get_arch_from_target(GPUTarget target) {
  return static_cast<GPUTarget>(static_cast<int>(target) &
                                static_cast<int>(GPUTarget::GPU_ARCH_MASK));
}

}  // namespace arm_compute
