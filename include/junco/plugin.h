/* What a backend of your own implements, in C99 or any language that can export a C function. It is
 * a shared library that defines junco_plugin_entry, and links nothing of Junco's.
 *
 *     open ─▶ claim each node ─▶ compile each subgraph ─▶ run, run, ... ─▶ release ─▶ close
 *             └──────── again for each new set of shapes ────────┘
 *
 * Junco gives a plug-in only data, and no function to call, so no exception can reach it. A plug-in
 * must let none out. Text is UTF-8.
 *
 * Within a version, structs only grow at their ends. Each starts with its `size`, so check that
 * before you read a field that an older Junco lacks. Lists hold pointers for the same reason. */
#ifndef JUNCO_PLUGIN_H
#define JUNCO_PLUGIN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include "junco/junco.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Changes only if older plug-ins could no longer work. */
#define JUNCO_PLUGIN_VERSION 1

/* A tensor of the graph, which is dense and row-major. Each has one address within a subgraph. */
typedef struct junco_plugin_value {
  size_t size;
  size_t index; /* its place in the subgraph's `values` */
  junco_dtype dtype;
  size_t rank;
  const int64_t* extents; /* outermost first, and all known */
  size_t bytes;
  /* A stored integer means `(stored - zero_point) * scale`. The count is 0 without quantization. */
  size_t scale_count;
  const float* scales;
  const int32_t* zero_points;
  int32_t scale_axis;   /* -1 where one pair serves the whole tensor */
  int64_t block_size;   /* 0 unless there is a pair for each block of indices along that axis */
  const void* constant; /* the elements; NULL unless it is a constant */
} junco_plugin_value;

/* Says which field of an attribute holds its value. */
typedef int32_t junco_plugin_kind;
enum {
  JUNCO_PLUGIN_INTEGER = 1,  /* `integer`: a number, a bool or a junco_dtype */
  JUNCO_PLUGIN_INTEGERS = 2, /* `count` and `integers` */
  JUNCO_PLUGIN_REAL = 3,     /* `real` */
  JUNCO_PLUGIN_TEXT = 4,     /* `text`: the name of an enum's value, such as "same", or any text */
  JUNCO_PLUGIN_ENCODING = 5, /* `value`: its dtype and quantization. NULL if it is not set */
  JUNCO_PLUGIN_TENSOR = 6    /* `value`: a constant */
};

/* A field of an operator's struct in junco/ops/. The fields of a struct within it are named as in
 * "activation.alpha", and a custom operator's own as in "attributes.NAME". */
typedef struct junco_plugin_attribute {
  size_t size;
  const char* name;
  junco_plugin_kind kind;
  /* Operators gain attributes, but a default never changes an operator's meaning. So decline a node
   * for any attribute that you do not handle and that is not at its default. */
  int32_t is_default;
  int64_t integer;
  size_t count;
  const int64_t* integers;
  double real;
  const char* text;
  const junco_plugin_value* value;
} junco_plugin_attribute;

typedef struct junco_plugin_node {
  size_t size;
  const char* op;   /* the `name` of the operator's struct, such as "conv" */
  const char* name; /* for messages; it may be empty */
  size_t attribute_count;
  const junco_plugin_attribute* const* attributes; /* all of them */
  size_t input_count;
  const junco_plugin_value* const* inputs; /* NULL for an optional operand that is left out */
  size_t output_count;
  const junco_plugin_value* const* outputs;
} junco_plugin_node;

/* Connected nodes that the plug-in has claimed. */
typedef struct junco_plugin_subgraph {
  size_t size;
  size_t node_count;
  const junco_plugin_node* const* nodes; /* each comes after those whose results it uses */
  size_t value_count;
  const junco_plugin_value* const* values; /* the operands and results of all nodes, each once */
  size_t input_count;
  const junco_plugin_value* const* inputs; /* what a run is given; never a constant */
  size_t output_count;
  const junco_plugin_value* const* outputs; /* what a run writes. Later nodes may read them too */
} junco_plugin_subgraph;

/* From the options of a model. It lasts for the call. */
typedef struct junco_plugin_settings {
  size_t size;
  int32_t threads;       /* the most that a run should use */
  junco_dtype precision; /* JUNCO_FLOAT32, or JUNCO_FLOAT16 if the user allows that */
  const char* device;    /* as the user gave it; it may be empty */
} junco_plugin_settings;

/* What `compile` fills in. All but `size` start as zero. */
typedef struct junco_plugin_program {
  size_t size;
  void* handle;         /* yours, for `run` and `release` */
  size_t scratch_bytes; /* that each run needs */
} junco_plugin_program;

/* The memory of one run, which lasts for the call. Tensors are in the subgraph's order, and are
 * aligned for their elements; an empty one may be NULL. No output overlaps another tensor. */
typedef struct junco_plugin_buffers {
  size_t size;
  const void* const* inputs;
  void* const* outputs;
  void* scratch; /* this run's own, aligned to 64 bytes, with nothing kept from other runs */
} junco_plugin_buffers;

/* Where a function that fails says why. It starts empty. */
typedef struct junco_plugin_error {
  char message[512];
} junco_plugin_error;

enum {
  /* Calls for one model may overlap. Without this flag they take turns, on any thread. Calls for
   * different models may always overlap. */
  JUNCO_PLUGIN_THREAD_SAFE = 1
};

typedef struct junco_plugin {
  size_t size;      /* sizeof(junco_plugin) */
  uint32_t version; /* JUNCO_PLUGIN_VERSION. These two come first in every version */
  uint32_t flags;
  const char* name;        /* the backend's: up to 64 letters, digits, '_' and '-' */
  const char* description; /* for people; may be NULL */

  /* Is called for each model. The other functions get `*instance`. May be NULL. */
  junco_status (*open)(const junco_plugin_settings* settings, void** instance,
                       junco_plugin_error* error);
  /* Follows an `open` that succeeded, after the last `release`. May be NULL. */
  void (*close)(void* instance);

  /* JUNCO_OK if the plug-in will run the node, and JUNCO_UNSUPPORTED if it leaves the node to the
   * next backend. Any other status is a failure. The node and its constants last for the call. */
  junco_status (*claim)(void* instance, const junco_plugin_node* node, junco_plugin_error* error);

  /* The subgraph and its constants last until `release`, or until this fails. */
  junco_status (*compile)(void* instance, const junco_plugin_subgraph* subgraph,
                          junco_plugin_program* program, junco_plugin_error* error);
  /* Writes all the outputs before it returns. JUNCO_BAD_INPUT blames the inputs' values. */
  junco_status (*run)(void* instance, void* handle, const junco_plugin_buffers* buffers,
                      junco_plugin_error* error);
  /* Follows a `compile` that succeeded, after the last `run`. May be NULL. */
  void (*release)(void* instance, void* handle);
} junco_plugin;

/* The plug-in defines this. It gives the same address each time, which lasts for the process. */
JUNCO_API const junco_plugin* junco_plugin_entry(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
