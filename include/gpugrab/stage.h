/* GgStage: a step of the application's own, after a pipeline's built-in ones. Pipeline text names
 * it as stage=NAME or stage=LIBRARY:SYMBOL.
 *
 * Neither function of a stage may call its stream. In both, the stream's GPU is current. */
#pragma once

#include <gpugrab/image.h>
#include <gpugrab/stream.h>

G_BEGIN_DECLS

/* Declares what the stage needs, and names its GgStageFunc. It is called for each start and each
 * change of its pipeline or of the camera's region, on the thread that causes it, and may allocate.
 * `input` has its size and type but no pixels yet. LIBRARY:SYMBOL is such a function, with C
 * linkage, and its `user_data` is NULL. Returning FALSE refuses the start or the change. */
typedef gboolean (*GgStageSetupFunc) (GgStage *stage, GgImage *input, gpointer user_data,
                                      GError **error);

/* Queues one frame's work on `cuda_stream`, a cudaStream_t, without waiting for it. It runs on the
 * stream's worker, one frame at a time. On the CPU backend `cuda_stream` is NULL, all memory is the
 * host's, and the function does the work itself. Both images are borrowed for the call. Returning
 * FALSE, with an error of any domain, ends the stream with GG_ERROR_STAGE. It may set camera
 * features, but those that restart the stream fail with GG_ERROR_BUSY. */
typedef gboolean (*GgStageFunc) (GgStage *stage, GgImage *input, GgImage *output,
                                 gpointer cuda_stream, gpointer state, GError **error);

/* Makes stage=NAME mean `setup`, for the whole process and in any letter case. A name has letters,
 * digits, '_' and '-'. Pipelines that were parsed before keep the meaning they found; once the last
 * of them is gone, `destroy` (which may be NULL) is called for a name that was replaced, or removed
 * by a NULL `setup`. Fails with GG_ERROR_INVALID. */
GG_API gboolean gg_stage_register (const char *name, GgStageSetupFunc setup, gpointer user_data,
                                   GDestroyNotify destroy, GError **error);

/* For the set-up function. What is out of range fails the start once that function returns. */

/* Required. `destroy`, which may be NULL, gets `state` on a clean-up thread, with the GPU current
 * and the stage's work finished; not at all if the GPU had to be abandoned. */
GG_API void gg_stage_set_function (GgStage *stage, GgStageFunc func, gpointer state,
                                   GDestroyNotify destroy);

/* Gives the stage an output of its own, which becomes the next stage's input and in the end the
 * frame's image. Without this, the output is the input, which the stage may change in place.
 * `n_channels` is read for GG_OUTPUT_SAMPLES and the CHW tensors alone, which take 1 to 4096.
 * A height that equals the input's follows it when a frame is shorter. With tiles=, the output has
 * such an image for each tile; the components of polar= are not repeated. */
GG_API void gg_stage_declare_output (GgStage *stage, GgOutput output, guint width, guint height,
                                     guint n_channels);

/* Up to 2 GiB of device memory that starts as zeros and keeps its contents between frames. */
GG_API void gg_stage_declare_scratch_bytes (GgStage *stage, gsize bytes);

/* Up to 16 MiB of device memory that is zeroed for each frame and comes to the host with it: see
 * gg_image_get_stage_result(). */
GG_API void gg_stage_declare_result_bytes (GgStage *stage, gsize bytes);

/* For both functions: GG_BACKEND_CUDA or GG_BACKEND_CPU. */
GG_API GgBackend gg_stage_get_backend (GgStage *stage);

/* For the GgStageFunc. Memory is aligned to 256 bytes, or NULL if none was declared. */

GG_API gpointer gg_stage_get_scratch (GgStage *stage);
GG_API gpointer gg_stage_get_result (GgStage *stage);

/* For the frame's id, times, region and chunks. It is not finished, and cannot be referenced. */
GG_API GgFrame *gg_stage_get_frame (GgStage *stage);

G_END_DECLS
