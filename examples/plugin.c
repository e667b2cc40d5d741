/* A backend of your own, named "example". It runs float32 sums, differences, products, clamps,
 * reshapes and dense layers with plain loops, and leaves all else to the next backend.
 *
 *     cc -shared -fPIC $(pkg-config --cflags junco) plugin.c -o Junco_Example_backend.so
 *     junco profile model.onnx --plugin Junco_Example_backend.so
 */
#include <junco/plugin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { op_add, op_subtract, op_multiply, op_copy, op_dense } Opcode;

/* What a node is compiled to. Its result is clamped to [low, high]. */
typedef struct {
  Opcode opcode;
  float low, high;
  const junco_plugin_node* node;
} Instruction;

/* Where a value lies during a run. */
typedef struct {
  enum { in_scratch, in_constant, in_input, in_output } home;
  size_t at; /* an offset in the scratch, or a position among the inputs or the outputs */
} Place;

typedef struct {
  size_t count;
  Instruction* instructions;
  Place* places; /* by each value's index */
} Program;

/* Reading a node */

static int is(const char* a, const char* b) { return strcmp(a, b) == 0; }

static int is_float(const junco_plugin_value* value) {
  return value != NULL && value->dtype == JUNCO_FLOAT32;
}

static size_t count_of(const junco_plugin_value* value) { return value->bytes / sizeof(float); }

/* Null for an optional operand that is left out. */
static const junco_plugin_value* operand(const junco_plugin_node* node, size_t position) {
  return position < node->input_count ? node->inputs[position] : NULL;
}

/* Returns 0 for an operator that this backend lacks. */
static int read_operator(const junco_plugin_node* node, Opcode* opcode) {
  const junco_plugin_value *a = operand(node, 0), *b = operand(node, 1), *bias = operand(node, 2);
  if (!is_float(a) || !is_float(node->outputs[0])) return 0;
  const size_t count = count_of(node->outputs[0]);
  if (is(node->op, "unary") || is(node->op, "reshape")) {
    *opcode = op_copy;
    return 1;
  }
  if (is(node->op, "binary") || is(node->op, "multiply")) {
    *opcode = is(node->op, "binary") ? op_add : op_multiply;
    return is_float(b) && count_of(a) == count && count_of(b) == count; /* no broadcasting */
  }
  *opcode = op_dense;
  return is(node->op, "matmul") && is_float(b) && b->rank == 2 && (bias == NULL || is_float(bias));
}

/* Returns 0 for a node that this backend cannot run. */
static int read_node(const junco_plugin_node* node, Instruction* instruction) {
  *instruction = (Instruction){.low = -INFINITY, .high = INFINITY, .node = node};
  if (!read_operator(node, &instruction->opcode)) return 0;
  if (is(node->op, "reshape")) return 1; /* the extents of its result say it all */

  const char* function = "identity";
  float alpha = 0, beta = 0;
  for (size_t i = 0; i < node->attribute_count; ++i) {
    const junco_plugin_attribute* attribute = node->attributes[i];
    const char* name = attribute->name;
    if (is(node->op, "binary") && is(name, "kind")) {
      if (is(attribute->text, "subtract"))
        instruction->opcode = op_subtract;
      else if (!is(attribute->text, "add"))
        return 0;
    } else if (is(name, "kind") || is(name, "activation.kind")) {
      function = attribute->text;
    } else if (is(name, "alpha") || is(name, "activation.alpha")) {
      alpha = (float)attribute->real;
    } else if (is(name, "beta") || is(name, "activation.beta")) {
      beta = (float)attribute->real;
    } else if (!attribute->is_default) {
      return 0; /* such as a transpose, or something newer than this plug-in */
    }
  }
  if (!is(function, "clamp")) return is(function, "identity");
  instruction->low = alpha;
  instruction->high = beta;
  return 1;
}

static junco_status claim(void* instance, const junco_plugin_node* node,
                          junco_plugin_error* error) {
  (void)instance, (void)error;
  Instruction instruction;
  return read_node(node, &instruction) ? JUNCO_OK : JUNCO_UNSUPPORTED;
}

/* Compiling */

/* Returns the bytes of scratch that the values within the subgraph need. */
static size_t place_values(const junco_plugin_subgraph* subgraph, Place* places) {
  for (size_t i = 0; i < subgraph->value_count; ++i) {
    places[i] = (Place){subgraph->values[i]->constant != NULL ? in_constant : in_scratch, 0};
  }
  for (size_t i = 0; i < subgraph->input_count; ++i) {
    places[subgraph->inputs[i]->index] = (Place){in_input, i};
  }
  for (size_t i = 0; i < subgraph->output_count; ++i) {
    places[subgraph->outputs[i]->index] = (Place){in_output, i};
  }
  size_t bytes = 0;
  for (size_t i = 0; i < subgraph->value_count; ++i) {
    if (places[i].home != in_scratch) continue;
    places[i].at = bytes;
    bytes += subgraph->values[i]->bytes;
  }
  return bytes;
}

static void release(void* instance, void* handle) {
  (void)instance;
  Program* program = handle;
  if (program == NULL) return;
  free(program->instructions);
  free(program->places);
  free(program);
}

static junco_status compile(void* instance, const junco_plugin_subgraph* subgraph,
                            junco_plugin_program* compiled, junco_plugin_error* error) {
  Program* program = malloc(sizeof *program);
  if (program != NULL) {
    *program = (Program){subgraph->node_count, calloc(subgraph->node_count, sizeof(Instruction)),
                         calloc(subgraph->value_count, sizeof(Place))};
  }
  if (program == NULL || program->instructions == NULL || program->places == NULL) {
    release(instance, program);
    snprintf(error->message, sizeof error->message, "out of memory");
    return JUNCO_OUT_OF_MEMORY;
  }
  for (size_t i = 0; i < program->count; ++i) {
    read_node(subgraph->nodes[i], &program->instructions[i]);
  }
  compiled->handle = program;
  compiled->scratch_bytes = place_values(subgraph, program->places);
  return JUNCO_OK;
}

/* Running */

/* Null for an operand that is left out, and perhaps for an empty one. */
static float* elements(const Program* program, const junco_plugin_buffers* buffers,
                       const junco_plugin_value* value) {
  if (value == NULL || value->bytes == 0) return NULL;
  const Place place = program->places[value->index];
  switch (place.home) {
    case in_constant: return (float*)value->constant;
    case in_input: return (float*)buffers->inputs[place.at];
    case in_output: return buffers->outputs[place.at];
    default: return (float*)((char*)buffers->scratch + place.at);
  }
}

/* Element `i` of the product of a, which has any number of rows, and the matrix b. */
static float dense(const junco_plugin_node* node, const float* a, const float* b, const float* bias,
                   size_t i) {
  const size_t depth = (size_t)node->inputs[1]->extents[0];
  const size_t columns = (size_t)node->inputs[1]->extents[1];
  const size_t row = i / columns, column = i % columns;
  float sum = bias != NULL ? bias[column] : 0;
  for (size_t k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * columns + column];
  return sum;
}

static void execute(const Program* program, const junco_plugin_buffers* buffers,
                    const Instruction* instruction) {
  const junco_plugin_node* node = instruction->node;
  const float* a = elements(program, buffers, operand(node, 0));
  const float* b = elements(program, buffers, operand(node, 1));
  const float* bias = elements(program, buffers, operand(node, 2));
  float* result = elements(program, buffers, node->outputs[0]);
  for (size_t i = 0; i < count_of(node->outputs[0]); ++i) {
    float y = 0;
    switch (instruction->opcode) {
      case op_add: y = a[i] + b[i]; break;
      case op_subtract: y = a[i] - b[i]; break;
      case op_multiply: y = a[i] * b[i]; break;
      case op_copy: y = a[i]; break;
      case op_dense: y = dense(node, a, b, bias, i); break;
    }
    if (y < instruction->low) y = instruction->low; /* a NaN stays */
    result[i] = y > instruction->high ? instruction->high : y;
  }
}

/* It writes only to `buffers`, so runs may overlap. */
static junco_status run(void* instance, void* handle, const junco_plugin_buffers* buffers,
                        junco_plugin_error* error) {
  (void)instance, (void)error;
  const Program* program = handle;
  for (size_t i = 0; i < program->count; ++i) execute(program, buffers, &program->instructions[i]);
  return JUNCO_OK;
}

const junco_plugin* junco_plugin_entry(void) {
  static const junco_plugin plugin = {.size = sizeof plugin,
                                      .version = JUNCO_PLUGIN_VERSION,
                                      .flags = JUNCO_PLUGIN_THREAD_SAFE,
                                      .name = "example",
                                      .description = "Plain loops in C",
                                      .claim = claim,
                                      .compile = compile,
                                      .run = run,
                                      .release = release};
  return &plugin;
}
