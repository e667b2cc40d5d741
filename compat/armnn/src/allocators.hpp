#pragma once

#include <map>
#include <memory>

#include "armnn/BackendId.hpp"
#include "armnn/backends/ICustomAllocator.hpp"
#include "junco/session.hpp"

// A program's own allocators, in Junco's terms.

namespace armnn::detail {

using CustomAllocators = std::map<BackendId, std::shared_ptr<ICustomAllocator>>;

/// Throws for one that is null, or whose memory the process cannot address.
void check_allocators(const CustomAllocators& allocators);

/// That of the first of the model's backends that has one. Empty if none has.
junco::Allocator allocator_for(const junco::Model& model, const CustomAllocators& allocators);

}  // namespace armnn::detail
