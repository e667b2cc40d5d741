#pragma once

namespace junco::passes::formulas {

/// The number that a file's constant stands for. Exporters round those that no float holds, so
/// 0.166667 means 1/6 and 1.4142135 the root of 2. Any other constant means itself: 0.999999 is not
/// 1, but a guard. `count` is how many elements the formula's means are over.
double meant_by(double constant, double count);

}  // namespace junco::passes::formulas
