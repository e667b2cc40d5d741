#pragma once

#include "armnn/descriptors/Base.hpp"

namespace armnn {

/// The activation is 0 for none, 1 for ReLU, 3 for ReLU6, 4 for tanh or 6 for the sigmoid.
struct LstmDescriptor : BaseDescriptor {
  std::uint32_t m_ActivationFunc = 1;
  float m_ClippingThresCell = 0;
  float m_ClippingThresProj = 0;
  bool m_CifgEnabled = true;
  bool m_PeepholeEnabled = false;
  bool m_ProjectionEnabled = false;
  bool m_LayerNormEnabled = false;
  bool m_TimeMajor = false;
  float m_InputIntermediateScale = 0;
  float m_ForgetIntermediateScale = 0;
  float m_CellIntermediateScale = 0;
  float m_OutputIntermediateScale = 0;
  std::int32_t m_HiddenStateZeroPoint = 0;
  float m_HiddenStateScale = 0;
  JUNCO_COMPARED(m_ActivationFunc, m_ClippingThresCell, m_ClippingThresProj, m_CifgEnabled,
                 m_PeepholeEnabled, m_ProjectionEnabled, m_LayerNormEnabled, m_TimeMajor,
                 m_InputIntermediateScale, m_ForgetIntermediateScale, m_CellIntermediateScale,
                 m_OutputIntermediateScale, m_HiddenStateZeroPoint, m_HiddenStateScale)
};
using UnidirectionalSequenceLstmDescriptor = LstmDescriptor;

struct QLstmDescriptor : BaseDescriptor {
  float m_CellClip = 0;
  float m_ProjectionClip = 0;
  bool m_CifgEnabled = true;
  bool m_PeepholeEnabled = false;
  bool m_ProjectionEnabled = false;
  bool m_LayerNormEnabled = false;
  float m_InputIntermediateScale = 0;
  float m_ForgetIntermediateScale = 0;
  float m_CellIntermediateScale = 0;
  float m_OutputIntermediateScale = 0;
  std::int32_t m_HiddenStateZeroPoint = 0;
  float m_HiddenStateScale = 0;
  JUNCO_COMPARED(m_CellClip, m_ProjectionClip, m_CifgEnabled, m_PeepholeEnabled,
                 m_ProjectionEnabled, m_LayerNormEnabled, m_InputIntermediateScale,
                 m_ForgetIntermediateScale, m_CellIntermediateScale, m_OutputIntermediateScale,
                 m_HiddenStateZeroPoint, m_HiddenStateScale)
};

}  // namespace armnn
