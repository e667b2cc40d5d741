#pragma once

#include "plan/program.hpp"

namespace junco::plan {

/// For a placed graph. Makes one node of each *subgraph*: connected nodes of one plug-in, which can
/// run without a pause. Its body is those nodes, and its operator is a Custom, since the engine
/// must treat it as it does any code of the user's: it is never fused, shared or skipped, and may
/// fail halfway.
///
/// With capitals on a plug-in, this gives the subgraphs AB and DE. One for all would wait for c,
/// which waits for it.
///
///     A ─▶ B ───────▶ D ─▶ E
///          └──▶ c ──▶─┘
void make_subgraphs(ir::Graph& graph, Backends backends);

}  // namespace junco::plan
