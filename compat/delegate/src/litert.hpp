#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The structures that LiteRT shares with a delegate, laid out as in its `common.h`. LiteRT exports
// no function to a plug-in, so all that a delegate can do is here. The names are our own, so that
// a program may have both definitions. LiteRT only ever appends fields.

namespace armnnDelegate::litert {

enum class Status : int { ok, error };

/// The index of an optional operand that is left out.
constexpr int no_tensor = -1;

/// A count, which the items follow in memory.
template <class T>
struct Array {
  int size;
};

/// Null is empty.
template <class T>
std::span<const T> items(const Array<T>* array) {
  if (array == nullptr) return {};
  return {reinterpret_cast<const T*>(array + 1), static_cast<std::size_t>(array->size)};
}

enum class Type : int {
  none,
  f32,
  i32,
  u8,
  i64,
  string,
  boolean,
  i16,
  complex64,
  i8,
  f16,
  f64,
  complex128,
  u64,
  resource,
  variant,
  u32,
  u16,
  i4,
  bf16,
  i2,
  u4
};

enum class Allocation : int {
  none,
  constant,  ///< a part of the model's file
  arena,
  persistent_arena,
  dynamic,   ///< on the heap, and sized by its operator in each run
  prepared,  ///< on the heap, and computed before the first run
};

enum class QuantizationKind : int { none, affine, blockwise };

struct AffineQuantization {
  Array<float>* scales;
  Array<int>* zero_points;
  std::int32_t axis;
};

struct BlockwiseQuantization {
  std::int32_t scales_tensor;
  std::int32_t zero_points_tensor;
  std::int32_t block_size;
};

struct SparseLevel {
  int is_compressed;
  int dense_size;
  Array<int>* segments;
  Array<int>* indices;
};

struct Sparsity {
  Array<int>* traversal_order;
  Array<int>* block_map;
  SparseLevel* levels;
  int level_count;
};

struct Delegate;

struct Tensor {
  Type type;
  void* data;
  Array<int>* dims;
  float scale;  ///< if there is only one
  std::int32_t zero_point;
  Allocation allocation;
  std::size_t bytes;
  const void* file;
  const char* name;
  Delegate* delegate;
  int buffer_handle;
  bool is_stale;
  bool is_variable;
  struct {
    QuantizationKind kind;
    const void* parameters;
  } quantization;
  Sparsity* sparsity;
  const Array<int>* signature;  ///< `dims`, with -1 for each extent that may change
};

struct Node {
  Array<int>* inputs;
  Array<int>* outputs;
  Array<int>* intermediates;
  Array<int>* temporaries;
  void* kernel;  ///< what `Registration::create` gave
  void* parameters;
  const void* custom_options;
  int custom_options_size;
  Delegate* delegate;
};

/// Nodes that become one node. Its tensors are in the order of their indices.
struct Partition {
  Delegate* delegate;
  Array<int>* nodes;
  Array<int>* inputs;  ///< with the constants and the variables
  Array<int>* outputs;
};

struct Context;

struct Registration {
  /// For a delegate's node, `data` is its Partition.
  void* (*create)(Context*, const char* data, std::size_t size) = nullptr;
  void (*destroy)(Context*, void* kernel) = nullptr;
  /// Sizes the outputs. It is called again whenever an input's size changes.
  Status (*prepare)(Context*, Node*) = nullptr;
  Status (*invoke)(Context*, Node*) = nullptr;
  void* describe = nullptr;
  std::int32_t builtin = 0;
  const char* custom_name = nullptr;
  int version = 1;
  void* external = nullptr;
  void* asynchronous = nullptr;
  std::uint64_t in_place = 0;
};

/// One subgraph. The functions that concern nodes work only during `Delegate::prepare`.
struct Context {
  std::size_t tensor_count;
  Status (*get_execution_plan)(Context*, Array<int>** nodes);
  Tensor* tensors;  ///< which may move between calls
  void* subgraph;
  /// Takes over `dims`, which must come from `malloc`.
  Status (*resize_tensor)(Context*, Tensor*, Array<int>* dims);
  void (*report_error)(Context*, const char* format, ...);
  void* add_tensors;
  Status (*get_node)(Context*, int index, Node**, Registration**);
  Status (*replace_nodes)(Context*, Registration, const Array<int>* nodes, Delegate*);
  int threads;  ///< or -1, if the program has not said
  void* external_context_functions[2];
  bool allows_float16;
  void* profiler;
  void* microcontroller_functions[5];
  /// What `replace_nodes` would make. The list lasts until the next call.
  Status (*preview_partitions)(Context*, const Array<int>* nodes, Partition** list, int* count);
  void* lookup_functions[3];
  // Older interpreters end here.
  Status (*acquire_subgraph)(Context*, int index, Context** acquired);
  Status (*release_subgraph)(Context*, int index);
};

struct Delegate {
  /// Without it, LiteRT would make every kernel anew after each resize.
  static constexpr std::int64_t allows_dynamic_tensors = 1;

  void* owner;
  /// Is called for each subgraph, to replace its nodes.
  Status (*prepare)(Context*, Delegate*);
  void* buffer_handle_functions[3] = {};
  std::int64_t flags = allows_dynamic_tensors;
  void* opaque_builder = nullptr;
};

}  // namespace armnnDelegate::litert
