#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "armnn/src/types.hpp"
#include "delegate/src/litert.hpp"
#include "formats/tflite/file/schema_generated.h"
#include "junco/shape.hpp"

// Our own notes of LiteRT's graph, which outlast the time in which it answers questions on nodes.

namespace armnnDelegate::detail {

namespace schema = junco::formats::tflite::schema;
using armnn::detail::check;
using armnn::detail::fail;

/// What LiteRT's profiles and errors call a node of this delegate.
constexpr const char* kernel_name = "TfLiteArmNnDelegate";

/// Of tensors or of nodes, as LiteRT numbers them.
using Indices = std::vector<int>;
/// By a tensor's index. Extents may be unknown, and a complex number counts as one element.
using Shapes = std::map<int, junco::Shape>;

struct Operator {
  int node = 0;
  schema::Builtin builtin = {};
  int version = 1;
  std::string custom_name = {};
  Indices inputs = {};
  Indices outputs = {};
  Indices intermediates = {};
  // LiteRT owns these.
  const void* parameters = nullptr;
  std::span<const std::uint8_t> custom_options = {};
  /// For CALL_ONCE, the place in the Fragment of what it runs.
  int called = 0;
};

/// Some operators of one subgraph, in an order in which they can run.
struct Subgraph {
  litert::Context* context = nullptr;
  std::vector<Operator> operators = {};
  Indices inputs = {};
  Indices outputs = {};
  /// The tensors that recurrent operators update in place. They are neither inputs nor outputs.
  Indices variables = {};

  litert::Tensor& tensor(int index) const { return context->tensors[index]; }
};

/// What becomes one model: a subgraph, and then any that its CALL_ONCE operators run.
using Fragment = std::vector<Subgraph>;

/// All the operators that the subgraph runs.
std::vector<Operator> operators_of(litert::Context& context);
/// The same, with each of our own nodes replaced by those that it stands for.
std::vector<Operator> original_operators_of(litert::Context& context);

/// Works out the inputs and the variables: all that the operators read, and that is neither their
/// own result nor a constant.
Subgraph subgraph_of(litert::Context& context, std::vector<Operator> operators, Indices outputs);

/// Such as `node 3 (CONV_2D)`.
std::string describe(const Operator& op);

junco::Shape shape_of(const litert::Array<int>* dims);
/// The tensor's shape, with the extents open that its file leaves open.
junco::Shape open_shape_of(const litert::Tensor& tensor);

/// Junco holds a complex tensor as a real one with a further axis of 2.
bool is_complex(const litert::Tensor& tensor);
/// LiteRT's shape for a tensor that Junco gives this shape.
junco::Shape litert_shape(const litert::Tensor& tensor, const junco::Shape& shape);

using OwnedArray = std::unique_ptr<litert::Array<int>, decltype(&std::free)>;
OwnedArray new_array(std::span<const int> values);

/// Throws unless LiteRT's function succeeded. `what` says what it was to do.
void check_status(litert::Status status, const char* what);

}  // namespace armnnDelegate::detail
