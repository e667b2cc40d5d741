#pragma once

// The operations whose instructions differ between processors. generic.hpp says what each does.

#if defined(__AVX512F__)
#include "kernels/simd/avx512.hpp"
#elif defined(__AVX2__)
#include "kernels/simd/avx2.hpp"
#elif defined(JUNCO_NEON)
#include "kernels/simd/neon.hpp"
#else
#include "kernels/simd/generic.hpp"
#endif
