#pragma once

#include "armnn/descriptors/Base.hpp"

namespace armnn {

struct ActivationDescriptor : BaseDescriptor {
  ActivationDescriptor() = default;
  ActivationDescriptor(ActivationFunction function, float a = 0, float b = 0)
      : m_Function(function), m_A(a), m_B(b) {}

  ActivationFunction m_Function = ActivationFunction::Sigmoid;
  float m_A = 0;
  float m_B = 0;
  JUNCO_COMPARED(m_Function, m_A, m_B)
};

struct ComparisonDescriptor : BaseDescriptor {
  ComparisonDescriptor() = default;
  ComparisonDescriptor(ComparisonOperation operation) : m_Operation(operation) {}

  ComparisonOperation m_Operation = ComparisonOperation::Equal;
  JUNCO_COMPARED(m_Operation)
};

struct ElementwiseBinaryDescriptor : BaseDescriptor {
  ElementwiseBinaryDescriptor() = default;
  ElementwiseBinaryDescriptor(BinaryOperation operation) : m_Operation(operation) {}

  BinaryOperation m_Operation = BinaryOperation::Add;
  JUNCO_COMPARED(m_Operation)
};

struct ElementwiseUnaryDescriptor : BaseDescriptor {
  ElementwiseUnaryDescriptor() = default;
  ElementwiseUnaryDescriptor(UnaryOperation operation) : m_Operation(operation) {}

  UnaryOperation m_Operation = UnaryOperation::Abs;
  JUNCO_COMPARED(m_Operation)
};

struct LogicalBinaryDescriptor : BaseDescriptor {
  LogicalBinaryDescriptor() = default;
  LogicalBinaryDescriptor(LogicalBinaryOperation operation) : m_Operation(operation) {}

  LogicalBinaryOperation m_Operation = LogicalBinaryOperation::LogicalAnd;
  JUNCO_COMPARED(m_Operation)
};

struct FillDescriptor : BaseDescriptor {
  FillDescriptor() = default;
  FillDescriptor(float value) : m_Value(value) {}

  float m_Value = 0;
  JUNCO_COMPARED(m_Value)
};

/// Holds the place of an operator that no backend runs.
struct StandInDescriptor : BaseDescriptor {
  StandInDescriptor() = default;
  StandInDescriptor(std::uint32_t num_inputs, std::uint32_t num_outputs)
      : m_NumInputs(num_inputs), m_NumOutputs(num_outputs) {}

  std::uint32_t m_NumInputs = 0;
  std::uint32_t m_NumOutputs = 0;
  JUNCO_COMPARED(m_NumInputs, m_NumOutputs)
};

}  // namespace armnn
