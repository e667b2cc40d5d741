#pragma once

namespace armnn {

template <class... Anything>
void IgnoreUnused(Anything&&...) {}

}  // namespace armnn
