#pragma once

#include <functional>

#include "formats/term.hpp"

namespace junco::formats::onnx {

using Formula = std::function<Term(const Term&)>;

/// What takes the place of a Recurrent's functions.
struct CellFormulas {
  Formula gate;
  Formula candidate;
  Formula cell_output;
};

/// The results of a Recurrent with any functions, from the nodes of each step. It takes the
/// operands and fields that ONNX has.
Results recurrent_by_steps(const Emitter& emitter, const Recurrent& layer,
                           const CellFormulas& formulas, const std::vector<ir::ValueId>& operands);

}  // namespace junco::formats::onnx
