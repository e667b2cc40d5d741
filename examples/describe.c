/* Runs a model on zeros through the C interface, and prints the size of each output.
 *   cc describe.c $(pkg-config --cflags --libs junco) -o describe && ./describe MODEL */
#include <junco/junco.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_ports = 16, most_axes = 8 };

static void check(junco_status status) {
  if (status == JUNCO_OK) return;
  fprintf(stderr, "%s\n", junco_last_error());
  exit(1);
}

/* An extent that the model leaves open is taken as 1. */
static junco_tensor* zeros_like(const junco_type* type) {
  int64_t extents[most_axes];
  int32_t rank = 0;
  for (; rank < junco_type_rank(type); ++rank) {
    const int64_t extent = junco_type_extents(type)[rank];
    extents[rank] = extent < 0 ? 1 : extent;
  }
  junco_tensor* tensor = NULL;
  check(junco_tensor_create(junco_type_dtype(type), extents, (size_t)rank, NULL, &tensor));
  return tensor;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: describe MODEL\n");
    return 2;
  }
  junco_model* model = NULL;
  junco_session* session = NULL;
  check(junco_model_load(argv[1], NULL, &model));
  check(junco_session_create(model, &session));

  const size_t input_count = junco_model_input_count(model);
  const size_t output_count = junco_model_output_count(model);
  if (input_count > most_ports || output_count > most_ports) {
    fprintf(stderr, "this example takes up to %d inputs and outputs\n", most_ports);
    return 1;
  }
  junco_tensor* inputs[most_ports];
  junco_tensor* outputs[most_ports];
  for (size_t i = 0; i < input_count; ++i) inputs[i] = zeros_like(junco_model_input_type(model, i));
  check(junco_session_run(session, inputs, input_count, outputs, output_count));

  for (size_t i = 0; i < output_count; ++i) {
    printf("%s: %zu bytes\n", junco_model_output_name(model, i), junco_tensor_bytes(outputs[i]));
    junco_tensor_destroy(outputs[i]);
  }
  for (size_t i = 0; i < input_count; ++i) junco_tensor_destroy(inputs[i]);
  junco_session_destroy(session);
  junco_model_destroy(model);
  return 0;
}
