/* Junco's C interface, for C99 and for other languages. It only ever grows.
 *
 * A function that can fail returns a status, changes none of its results, and leaves a message for
 * junco_last_error(). The others give 0 or NULL for a null handle or an index that is out of range.
 * Each object that a function hands over goes to its own `destroy`, which accepts NULL. A `const`
 * pointer that a function returns lasts as long as the object that it came from. Text is UTF-8.
 *
 * Threads may share a model or a decoder. Any other object is for one thread at a time. */
#ifndef JUNCO_JUNCO_H
#define JUNCO_JUNCO_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

#include "junco/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct junco_options junco_options;
typedef struct junco_model junco_model;
typedef struct junco_session junco_session;
typedef struct junco_tensor junco_tensor;
typedef struct junco_decoder junco_decoder;
typedef struct junco_sampling junco_sampling;
typedef struct junco_generator junco_generator;
/* An element type, a shape, and any quantization. */
typedef struct junco_type junco_type;

typedef int32_t junco_status;
enum {
  JUNCO_OK = 0,
  JUNCO_FILE_ERROR = 1,
  JUNCO_INVALID_MODEL = 2,
  JUNCO_UNSUPPORTED = 3,
  JUNCO_BAD_INPUT = 4,
  JUNCO_OUT_OF_MEMORY = 5,
  JUNCO_OTHER_ERROR = 6,
  JUNCO_CANCELLED = 7
};

typedef int32_t junco_dtype;
enum {
  JUNCO_FLOAT32 = 1,
  JUNCO_FLOAT16 = 2,
  JUNCO_BFLOAT16 = 3,
  JUNCO_FLOAT64 = 4,
  JUNCO_INT8 = 5,
  JUNCO_UINT8 = 6,
  JUNCO_INT16 = 7,
  JUNCO_UINT16 = 8,
  JUNCO_INT32 = 9,
  JUNCO_UINT32 = 10,
  JUNCO_INT64 = 11,
  JUNCO_UINT64 = 12,
  JUNCO_BOOL = 13 /* one byte, 0 or 1 */
};

JUNCO_API const char* junco_version(void);
/* Where and why this thread's last failure happened. It lasts until the thread's next one. */
JUNCO_API const char* junco_last_error(void);

/* Adds a backend from a shared library that implements junco/plugin.h, until the process ends.
 * Unless `name` is NULL, it is set to the backend's name, which lasts as long. */
JUNCO_API junco_status junco_load_plugin(const char* path, const char** name);
/* What the option "backends" may list. The names last until the process ends. */
JUNCO_API size_t junco_backend_count(void);
JUNCO_API const char* junco_backend_name(size_t index);

JUNCO_API junco_status junco_options_create(junco_options** options);
/* The keys are "threads", "backends" (with commas between them), "strict" ("0" or "1"), "isa",
 * "precision", "device", "max_plans", "max_memory", "max_nodes", "timeout_seconds",
 * "data_folder" and "seed". junco/options.hpp gives their meanings. */
JUNCO_API junco_status junco_options_set(junco_options* options, const char* key,
                                         const char* value);
/* Replaces the shape that the file declares for an input. An extent of -1 is left open. */
JUNCO_API junco_status junco_options_set_input_shape(junco_options* options, const char* name,
                                                     const int64_t* extents, size_t rank);
JUNCO_API void junco_options_destroy(junco_options* options);

/* Reads a TFLite or ONNX model. `options` may be NULL. The model keeps none of its arguments. */
JUNCO_API junco_status junco_model_load(const char* path, const junco_options* options,
                                        junco_model** model);
JUNCO_API junco_status junco_model_from_bytes(const void* bytes, size_t size,
                                              const junco_options* options, junco_model** model);
JUNCO_API void junco_model_destroy(junco_model* model);

JUNCO_API size_t junco_model_input_count(const junco_model* model);
JUNCO_API const char* junco_model_input_name(const junco_model* model, size_t index);
JUNCO_API const junco_type* junco_model_input_type(const junco_model* model, size_t index);
JUNCO_API size_t junco_model_output_count(const junco_model* model);
JUNCO_API const char* junco_model_output_name(const junco_model* model, size_t index);
JUNCO_API const junco_type* junco_model_output_type(const junco_model* model, size_t index);
/* What the file calls an axis, such as "batch"; NULL if it has no name. */
JUNCO_API const char* junco_model_input_axis_name(const junco_model* model, size_t index,
                                                  size_t axis);
JUNCO_API const char* junco_model_output_axis_name(const junco_model* model, size_t index,
                                                   size_t axis);

/* The entry with that key in an ONNX file's `metadata_props`; NULL if there is none. */
JUNCO_API const char* junco_model_property(const junco_model* model, const char* key);

/* A TFLite file's entry points. A model that was just loaded stands for the first. */
JUNCO_API size_t junco_model_signature_count(const junco_model* model);
JUNCO_API const char* junco_model_signature_name(const junco_model* model, size_t index);
/* A new handle to the same weights, which stands for another of them. */
JUNCO_API junco_status junco_model_signature(const junco_model* model, const char* name,
                                             junco_model** signature);

/* Why loading passed a device over for another of the backends that the options name. */
JUNCO_API size_t junco_model_warning_count(const junco_model* model);
JUNCO_API const char* junco_model_warning(const junco_model* model, size_t index);

JUNCO_API junco_dtype junco_type_dtype(const junco_type* type);
/* -1 if it is unknown until a run. */
JUNCO_API int32_t junco_type_rank(const junco_type* type);
/* Outermost first. One that is unknown until a run is -1. */
JUNCO_API const int64_t* junco_type_extents(const junco_type* type);
/* A stored integer means `(stored - zero_point) * scale`. The count is 0 without quantization, 1
 * where one pair serves the whole tensor, and else there is a pair for each index along the axis,
 * or for each block of indices if the block size is not 0. */
JUNCO_API size_t junco_type_scale_count(const junco_type* type);
JUNCO_API const float* junco_type_scales(const junco_type* type);
JUNCO_API const int32_t* junco_type_zero_points(const junco_type* type);
JUNCO_API int32_t junco_type_scale_axis(const junco_type* type);
JUNCO_API int64_t junco_type_block_size(const junco_type* type);

/* Dense and row-major. With `data` NULL, the tensor owns its elements, which start as zeros.
 * Otherwise it refers to that memory, which must be aligned for the type and outlive it. For a
 * quantized input or output, the elements are the stored values. */
JUNCO_API junco_status junco_tensor_create(junco_dtype dtype, const int64_t* extents, size_t rank,
                                           void* data, junco_tensor** tensor);
JUNCO_API void junco_tensor_destroy(junco_tensor* tensor);
JUNCO_API const junco_type* junco_tensor_type(const junco_tensor* tensor);
JUNCO_API void* junco_tensor_data(const junco_tensor* tensor);
JUNCO_API size_t junco_tensor_bytes(const junco_tensor* tensor);

/* Owns the memory of a run, and the model's state. It may outlive the model's handle. */
JUNCO_API junco_status junco_session_create(const junco_model* model, junco_session** session);
JUNCO_API void junco_session_destroy(junco_session* session);
/* Tensors go in the model's order. Each entry of `outputs` becomes a new tensor. */
JUNCO_API junco_status junco_session_run(junco_session* session, junco_tensor* const* inputs,
                                         size_t input_count, junco_tensor** outputs,
                                         size_t output_count);
/* Writes into tensors that have the results' types and shapes, with no copy. If it fails, their
 * elements may have changed. */
JUNCO_API junco_status junco_session_run_into(junco_session* session, junco_tensor* const* inputs,
                                              size_t input_count, junco_tensor* const* outputs,
                                              size_t output_count);
/* Puts the state back as it started. */
JUNCO_API junco_status junco_session_reset(junco_session* session);
/* Later runs take this signature. All signatures share the state. */
JUNCO_API junco_status junco_session_select(junco_session* session, const char* signature);
/* The run that is under way, and every later one, gives JUNCO_CANCELLED until it is resumed. These
 * two may be called from any thread, or a signal handler. */
JUNCO_API void junco_session_cancel(junco_session* session);
JUNCO_API void junco_session_resume(junco_session* session);
/* Replaces the option "timeout_seconds" for later runs. */
JUNCO_API junco_status junco_session_set_timeout(junco_session* session, double seconds);

/* Language and speech models. junco/generator.hpp gives the meanings. */

typedef int32_t junco_token;

/* Takes a folder as its publisher ships it, or a model file. `options` and `variant` may be NULL.
 */
JUNCO_API junco_status junco_decoder_load(const char* path, const junco_options* options,
                                          const char* variant, junco_decoder** decoder);
JUNCO_API void junco_decoder_destroy(junco_decoder* decoder);
JUNCO_API size_t junco_decoder_vocabulary_size(const junco_decoder* decoder);
/* 0 if the files do not say. */
JUNCO_API size_t junco_decoder_context_length(const junco_decoder* decoder);
JUNCO_API int junco_decoder_needs_encoder(const junco_decoder* decoder);
/* NULL if its folder has none. */
JUNCO_API const char* junco_decoder_encoder_file(const junco_decoder* decoder);
/* -1 if the files do not say, and for a null handle. */
JUNCO_API junco_token junco_decoder_start_token(const junco_decoder* decoder);

/* Starts as what the decoder's publisher advises. With `decoder` NULL it is greedy. */
JUNCO_API junco_status junco_sampling_create(const junco_decoder* decoder,
                                             junco_sampling** sampling);
/* The keys are "repetition_penalty", "temperature", "top_k", "top_p", "seed" and "drafts" ("0" or
 * "1"). */
JUNCO_API junco_status junco_sampling_set(junco_sampling* sampling, const char* key,
                                          const char* value);
/* The keys are "banned_tokens" and "stop_tokens". */
JUNCO_API junco_status junco_sampling_set_tokens(junco_sampling* sampling, const char* key,
                                                 const junco_token* tokens, size_t count);
JUNCO_API void junco_sampling_destroy(junco_sampling* sampling);

/* Holds a text and its cache, and may outlive the decoder's handle. After a call that fails, the
 * text is as it was. The pointers that it gives last until the next call that may change it. */
JUNCO_API junco_status junco_generator_create(const junco_decoder* decoder,
                                              junco_generator** generator);
JUNCO_API void junco_generator_destroy(junco_generator* generator);
JUNCO_API size_t junco_generator_length(const junco_generator* generator);
JUNCO_API const junco_token* junco_generator_tokens(const junco_generator* generator);
/* Unless `logits` is NULL, it is set to those of the token that would follow the text. */
JUNCO_API junco_status junco_generator_append(junco_generator* generator, const junco_token* tokens,
                                              size_t count, const float** logits);
/* Keeps only the first `length` tokens. */
JUNCO_API junco_status junco_generator_rewind(junco_generator* generator, size_t length);
/* Replaces the text. What the cache has of its start is not computed again. */
JUNCO_API junco_status junco_generator_set_tokens(junco_generator* generator,
                                                  const junco_token* tokens, size_t count);
/* Empties the text, and copies what it needs of the tensors. `mask` may be NULL. */
JUNCO_API junco_status junco_generator_set_encoder_output(junco_generator* generator,
                                                          const junco_tensor* output,
                                                          const junco_tensor* mask);
/* Adds up to `max_tokens` tokens to the text. It ends sooner with a stop token, a full context, or
 * a token for which `on_token` returns 0. That function may be NULL, and so may `sampling`, which
 * then is the decoder's. */
JUNCO_API junco_status junco_generator_generate(junco_generator* generator, size_t max_tokens,
                                                const junco_sampling* sampling,
                                                int (*on_token)(junco_token token, void* context),
                                                void* context);
/* As for a session. */
JUNCO_API void junco_generator_cancel(junco_generator* generator);
JUNCO_API void junco_generator_resume(junco_generator* generator);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
