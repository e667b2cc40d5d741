#pragma once

#include <string>
#include <string_view>

#include "plan/plan.hpp"

// What messages, profiles and tests say of a plan. A `step` is a position among its steps.

namespace junco::plan {

/// The nodes that the step computes.
std::string source_of(const Plan& plan, std::size_t step);
std::string_view backend_of(const Plan& plan, std::size_t step);
std::string kernels_of(const Plan& plan, std::size_t step);

/// Of a position among the schedule's operands that is not left out.
TensorType operand_type(const Plan& plan, std::size_t operand);

/// The most of the arena that one step needs.
std::size_t live_bytes(const Plan& plan);

/// The program's unfused graph, with the shapes and the known elements that these symbols give.
ir::Graph unfused_graph(const Plan& plan, ir::SymbolValues symbols);

}  // namespace junco::plan
