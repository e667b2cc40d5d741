#include "compose/regions.hpp"

#include "compose/lists.hpp"

namespace junco::compose {
namespace {

struct CellPixels {
  Term pixels;    ///< [boxes, cells, longest], in which a shorter cell repeats its last pixel
  Term is_empty;  ///< [boxes, cells]
};

CellPixels pixels_of(const Cells& cells, const Term& extent) {
  const Term zero = extent.like(0);
  const Term begin = cells.begin.max(zero).min(extent);
  const Term end = cells.end.max(zero).min(extent);
  const Term longest = (end - begin).reduce(ReduceKind::max, {0, 1}).max(extent.like(1));
  const Term pixels = (begin.unsqueeze({2}) + count_to(longest)).min(end.unsqueeze({2}) - 1);
  return {pixels.max(zero), end <= begin};
}

}  // namespace

Term max_over_cells(const Term& x, const Term& images, const Cells& rows, const Cells& columns) {
  const CellPixels down = pixels_of(rows, x.extent(1));
  const CellPixels across = pixels_of(columns, x.extent(2));
  // [boxes, rows, columns, a cell's rows, a cell's columns]
  const Term pixels =
      (images.unsqueeze({2, 3, 4}) * x.extent(1) + down.pixels.unsqueeze({2, 4})) * x.extent(2) +
      across.pixels.unsqueeze({1, 3});
  const Term maxima = x.reshape_to({product_of(x.extents(0, 3)), x.extent(3)})
                          .then(Gather{}, {pixels})
                          .reduce(ReduceKind::max, {3, 4});
  const Term is_empty = down.is_empty.unsqueeze({2, 3}) | across.is_empty.unsqueeze({1, 3});
  return is_empty.select(x.like(0), maxima);
}

}  // namespace junco::compose
