#include "backends/cpu/tail.hpp"

// PENDING

namespace junco::backends::cpu {

Tail::Tail(Lowering&) {}
double Tail::cycles_per_element() const { return 0; }
void Tail::attach(Step&, std::vector<const kernels::Entry*>&) {}
void Tail::operator()(const Task&, const Patch&) const {}

}  // namespace junco::backends::cpu
