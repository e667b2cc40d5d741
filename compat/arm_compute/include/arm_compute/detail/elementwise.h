#pragma once

#include "arm_compute/detail/function.h"

// Inputs broadcast, and the output may be an input that has its shape.

namespace arm_compute {

/// Works in place when `output` is null.
JUNCO_ACL_FUNCTION(ActivationLayer, (Out input, Out output, const ActivationLayerInfo& activation),
                   (input, output, activation));
JUNCO_ACL_FUNCTION(PReluLayer, (In input, In alpha, Out output), (input, alpha, output));

JUNCO_ACL_FUNCTION(ArithmeticAddition,
                   (In a, In b, Out output, ConvertPolicy overflow,
                    const ActivationLayerInfo& activation = {}),
                   (a, b, output, overflow, activation));
JUNCO_ACL_FUNCTION(ArithmeticSubtraction,
                   (In a, In b, Out output, ConvertPolicy overflow,
                    const ActivationLayerInfo& activation = {}),
                   (a, b, output, overflow, activation));
JUNCO_ACL_FUNCTION(PixelWiseMultiplication,
                   (In a, In b, Out output, float scale, ConvertPolicy overflow,
                    RoundingPolicy rounding, const ActivationLayerInfo& activation = {}),
                   (a, b, output, scale, overflow, rounding, activation));
/// The tensors have two channels: the real and the imaginary part.
JUNCO_ACL_FUNCTION(ComplexPixelWiseMultiplication,
                   (In a, In b, Out output, const ActivationLayerInfo& activation = {}),
                   (a, b, output, activation));
JUNCO_ACL_FUNCTION(ElementwiseMax,
                   (In a, In b, Out output, const ActivationLayerInfo& activation = {}),
                   (a, b, output, activation));
JUNCO_ACL_FUNCTION(ElementwiseMin,
                   (In a, In b, Out output, const ActivationLayerInfo& activation = {}),
                   (a, b, output, activation));
JUNCO_ACL_FUNCTION(ElementwiseSquaredDiff,
                   (In a, In b, Out output, const ActivationLayerInfo& activation = {}),
                   (a, b, output, activation));
JUNCO_ACL_FUNCTION(ElementwiseDivision,
                   (In a, In b, Out output, const ActivationLayerInfo& activation = {}),
                   (a, b, output, activation));
JUNCO_ACL_FUNCTION(ElementwisePower,
                   (In a, In b, Out output, const ActivationLayerInfo& activation = {}),
                   (a, b, output, activation));

/// `sum = a + b` and `output = sum * factors + terms`, with lists along dimension 0. `sum` may be
/// null.
JUNCO_ACL_FUNCTION(AddMulAdd,
                   (In a, In b, In factors, In terms, Out sum, Out output, ConvertPolicy overflow,
                    const ActivationLayerInfo& activation),
                   (a, b, factors, terms, sum, output, overflow, activation));

JUNCO_ACL_FUNCTION(Floor, (In input, Out output), (input, output));

JUNCO_ACL_FUNCTION(BitwiseNot, (In input, Out output), (input, output));
JUNCO_ACL_FUNCTION(BitwiseAnd, (In a, In b, Out output), (a, b, output));
JUNCO_ACL_FUNCTION(BitwiseOr, (In a, In b, Out output), (a, b, output));
JUNCO_ACL_FUNCTION(BitwiseXor, (In a, In b, Out output), (a, b, output));

// Anything but 0 is true, and the results are 0 and 1.
JUNCO_ACL_FUNCTION(LogicalNot, (In input, Out output), (input, output));
JUNCO_ACL_FUNCTION(LogicalAnd, (In a, In b, Out output), (a, b, output));
JUNCO_ACL_FUNCTION(LogicalOr, (In a, In b, Out output), (a, b, output));

/// A `condition` of one dimension chooses along the outermost.
JUNCO_ACL_FUNCTION(Select, (In condition, In a, In b, Out output), (condition, a, b, output));

/// The results are U8: 0 and 255.
JUNCO_ACL_FUNCTION(ElementwiseComparison, (In a, In b, Out output, ComparisonOperation operation),
                   (a, b, output, operation));

JUNCO_ACL_FORM(FixedComparisonForm, "ElementwiseComparisonStatic", (In a, In b, Out output),
               build_ElementwiseComparison(builder, a, b, output, Base::setting()))

JUNCO_ACL_TEMPLATE(ElementwiseComparisonStatic, FixedComparisonForm, ComparisonOperation, );
JUNCO_ACL_INSTANCE(Equal, ElementwiseComparisonStatic, ComparisonOperation::Equal);
JUNCO_ACL_INSTANCE(NotEqual, ElementwiseComparisonStatic, ComparisonOperation::NotEqual);
JUNCO_ACL_INSTANCE(Greater, ElementwiseComparisonStatic, ComparisonOperation::Greater);
JUNCO_ACL_INSTANCE(GreaterEqual, ElementwiseComparisonStatic, ComparisonOperation::GreaterEqual);
JUNCO_ACL_INSTANCE(Less, ElementwiseComparisonStatic, ComparisonOperation::Less);
JUNCO_ACL_INSTANCE(LessEqual, ElementwiseComparisonStatic, ComparisonOperation::LessEqual);

namespace detail {
void build_unary(Builder& builder, In input, Out output, ElementWiseUnary operation);
}
JUNCO_ACL_FORM(UnaryForm, "ElementwiseUnaryLayer", (In input, Out output),
               build_unary(builder, input, output, Base::setting()))

JUNCO_ACL_TEMPLATE(ElementwiseUnaryLayer, UnaryForm, ElementWiseUnary, );
JUNCO_ACL_INSTANCE(AbsLayer, ElementwiseUnaryLayer, ElementWiseUnary::ABS);
JUNCO_ACL_INSTANCE(ExpLayer, ElementwiseUnaryLayer, ElementWiseUnary::EXP);
JUNCO_ACL_INSTANCE(LogLayer, ElementwiseUnaryLayer, ElementWiseUnary::LOG);
JUNCO_ACL_INSTANCE(NegLayer, ElementwiseUnaryLayer, ElementWiseUnary::NEG);
JUNCO_ACL_INSTANCE(RoundLayer, ElementwiseUnaryLayer, ElementWiseUnary::ROUND);
JUNCO_ACL_INSTANCE(RsqrtLayer, ElementwiseUnaryLayer, ElementWiseUnary::RSQRT);
JUNCO_ACL_INSTANCE(SinLayer, ElementwiseUnaryLayer, ElementWiseUnary::SIN);

}  // namespace arm_compute
