#pragma once

#include "compose/term.hpp"

namespace junco::compose {

/// The pixels `[begin, end)` of each cell along one axis, as int64 [boxes, cells]. They may reach
/// outside the image.
struct Cells {
  Term begin;
  Term end;
};

/// The greatest pixel of `x [N, H, W, C]` in each cell, or 0 in one that has none, as
/// [boxes, rows, columns, C]. `images` is int64 [boxes, 1].
Term max_over_cells(const Term& x, const Term& images, const Cells& rows, const Cells& columns);

}  // namespace junco::compose
