/* GgStream: takes a source's frames through one or more pipelines on one device. */
#pragma once

#include <gpugrab/gio.h>
#include <gpugrab/types.h>

G_BEGIN_DECLS

/* The name of the pipeline that gg_stream_new() is given. */
#define GG_MAIN_PIPELINE "main"

typedef enum {
  GG_BACKEND_AUTO = 0, /* CUDA if there is a usable GPU, else the CPU */
  GG_BACKEND_CUDA = 1, /* never falls back */
  GG_BACKEND_CPU = 2,
} GgBackend;

typedef enum {
  GG_POLICY_ORDERED = 0, /* every frame in order: a feed waits, a camera starves */
  GG_POLICY_LATEST = 1,  /* the newest frame; older ones are dropped */
} GgPolicy;

typedef enum {
  GG_STATE_IDLE = 0,
  GG_STATE_STARTING = 1,
  GG_STATE_RUNNING = 2,
  GG_STATE_RECONNECTING = 3,
  GG_STATE_STOPPING = 4,
  GG_STATE_FAILED = 5,
  GG_STATE_ENDED = 6, /* a replay has delivered its last frame */
} GgState;

/* Every frame is in exactly one of these once the stream has stopped or failed. */
typedef enum {
  GG_COUNTER_DELIVERED = 0,  /* handed to the application */
  GG_COUNTER_INCOMPLETE = 1, /* arrived damaged or without a usable image */
  GG_COUNTER_STARVED = 2,    /* lost while no buffer was free */
  GG_COUNTER_MISSED = 3,     /* lost on the wire */
  GG_COUNTER_DROPPED = 4,    /* discarded by GG_POLICY_LATEST, or by a rig */
  GG_COUNTER_CANCELLED = 5,  /* on its way when the stream ended */
} GgCounter;

/* What the source writes its frames into. */
typedef enum {
  GG_MEMORY_PAGEABLE = 0,   /* plain memory: the CPU backend, or after a plain copy */
  GG_MEMORY_REGISTERED = 1, /* page-locked by cudaHostRegister */
  GG_MEMORY_ALLOCATED = 2,  /* from cudaHostAlloc, as the device cannot register */
} GgMemory;

/* How frames reach the GPU. */
typedef enum {
  GG_UPLOAD_AUTO = 0,   /* mapped on an integrated GPU; else the faster, if pixels agree */
  GG_UPLOAD_DMA = 1,    /* a copy engine moves the frame, and the kernels read device memory */
  GG_UPLOAD_MAPPED = 2, /* the kernels read host memory, and occupy the GPU for that long */
} GgUpload;

/* Of a stream's kernels against the application's other work on that GPU. */
typedef enum {
  GG_PRIORITY_HIGH = 0,   /* they start as soon as any running block of threads ends */
  GG_PRIORITY_NORMAL = 1, /* they wait their turn */
} GgPriority;

/* The frame is borrowed: gg_frame_ref() keeps it. Stop and unref are legal in both callbacks. */
typedef void (*GgFrameFunc) (GgStream *stream, GgFrame *frame, gpointer user_data);

/* `error` is the cause of GG_STATE_RECONNECTING or GG_STATE_FAILED, and NULL otherwise. */
typedef void (*GgStateFunc) (GgStream *stream, GgState state, const GError *error,
                             gpointer user_data);

/* A NULL pipeline is the empty one. The stream keeps a reference to both.
 * Returns: (transfer full). */
GG_API GgStream *gg_stream_new (GgSource *source, GgPipeline *pipeline);

GG_API GgStream *gg_stream_ref (GgStream *stream);

/* The last unref stops the stream and detaches its callbacks. It does not block. */
GG_API void gg_stream_unref (GgStream *stream);

GG_API GgSource *gg_stream_get_source (GgStream *stream);

/* Settings, which apply from the next start. */

GG_API void gg_stream_set_backend (GgStream *stream, GgBackend backend);

/* A CUDA device index. Once a GPU is chosen, GG_BACKEND_AUTO no longer falls back. */
GG_API void gg_stream_set_gpu (GgStream *stream, guint index);

GG_API void gg_stream_set_policy (GgStream *stream, GgPolicy policy);

/* How many buffers the source receives into, up to 4096. 0 chooses: 256 MiB, but 4 to 64. */
GG_API void gg_stream_set_buffer_count (GgStream *stream, guint count);

/* How many frames can be on the GPU, waiting or held by the application at once, up to 4096.
 * 0 chooses: 256 MiB, but 16 to 64. A slot of more than 48 MiB, with the frame and its images, gets
 * 8, or down to 3 where 8 would need more than 2 GiB. */
GG_API void gg_stream_set_slot_count (GgStream *stream, guint count);

/* Whether each image is also downloaded to page-locked host memory. Off by default. */
GG_API void gg_stream_set_host_copy (GgStream *stream, gboolean host_copy);

/* Whether frames carry the times of their steps. On by default. */
GG_API void gg_stream_set_timing (GgStream *stream, gboolean timing);

GG_API void gg_stream_set_upload (GgStream *stream, GgUpload upload);

/* Whether threads spin rather than sleep, for the lowest latency: the stream's until 50 ms after a
 * frame, and gg_stream_pop_frame() while a frame is on the GPU. Off by default. */
GG_API void gg_stream_set_busy_wait (GgStream *stream, gboolean busy_wait);

/* GG_PRIORITY_HIGH unless set. The CPU backend ignores it. */
GG_API void gg_stream_set_priority (GgStream *stream, GgPriority priority);

/* How long one stage may take for one frame: 10 s unless set, or GG_WAIT_FOREVER. A kernel cannot
 * be stopped, so an overrun ends all CUDA streams of the process with GG_ERROR_GPU_LOST, and their
 * memory is never freed. On the CPU backend it ends this stream alone, with GG_ERROR_STAGE. */
GG_API void gg_stream_set_stage_limit_us (GgStream *stream, gint64 limit_us);

/* Changes, which also apply to a running stream. */

/* Adds or replaces the pipeline called `name`, or removes it if `pipeline` is NULL. A NULL `name`
 * is the first. A stream has 1 to 16 pipelines, all fed by one upload. On a running stream the
 * change falls between two frames and loses none; the call blocks while memory is prepared, and on
 * failure nothing changes. Fails as a start does, and with GG_ERROR_NOT_FOUND for removing one that
 * is not there. */
GG_API gboolean gg_stream_set_pipeline (GgStream *stream, const char *name, GgPipeline *pipeline,
                                        GError **error);

/* Switches the stages called `name` on or off from the next frame, in all pipelines. The image
 * passes by a stage that is off. Fails with GG_ERROR_NOT_FOUND, or with GG_ERROR_INVALID if a later
 * stage would get another kind of image than it was set up for; an idle stream finds that at its
 * start. */
GG_API gboolean gg_stream_set_stage_enabled (GgStream *stream, const char *name, gboolean enabled,
                                             GError **error);

/* Delivery. */

/* Calls `func` for each frame on `context`, or on the default context if that is NULL. Replaces
 * the previous callback; a NULL `func` only detaches. `destroy` may be NULL. */
GG_API void gg_stream_attach (GgStream *stream, GMainContext *context, GgFrameFunc func,
                              gpointer user_data, GDestroyNotify destroy);

/* The same for changes of state, failures among them. The latest 16 wait for the context. */
GG_API void gg_stream_attach_state (GgStream *stream, GMainContext *context, GgStateFunc func,
                                    gpointer user_data, GDestroyNotify destroy);

/* Waits up to `timeout_us` (0 polls, GG_WAIT_FOREVER) for the next frame. Needs no main loop. Fails
 * with GG_ERROR_TIMEOUT, GG_ERROR_NOT_RUNNING, GG_ERROR_END_OF_STREAM, or the error that ended the
 * stream. Returns: (transfer full). */
GG_API GgFrame *gg_stream_pop_frame (GgStream *stream, gint64 timeout_us, GError **error);

/* A descriptor for poll(), readable while a frame waits, and from the end of a run until
 * gg_stream_pop_frame() has reported that end. Do not read or close it. -1 on Windows. */
GG_API int gg_stream_get_fd (GgStream *stream);

/* On Windows, a HANDLE for WaitForMultipleObjects() that is signalled at the same times. Do not
 * reset or close it. NULL on Linux. */
GG_API gpointer gg_stream_get_wait_handle (GgStream *stream);

/* Running. */

/* Allocates and pins all memory, clears the counters and starts the source. Blocks. A stream can
 * start again after a stop or a failure. Fails with GG_ERROR_BUSY if it or its source is running;
 * GG_ERROR_INVALID or GG_ERROR_UNSUPPORTED if a pipeline does not suit the source;
 * GG_ERROR_NOT_RUNNING if it is stopped meanwhile; or with the error of the camera, the GPU, a
 * stage, a limit or memory. */
GG_API gboolean gg_stream_start (GgStream *stream, GError **error);

/* Starts on another thread and calls back on the caller's thread-default context, with a NULL
 * source object. gg_stream_stop() ends it at any point; `cancellable`, which may be NULL, only
 * before it has begun. */
GG_API void gg_stream_start_async (GgStream *stream, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);
GG_API gboolean gg_stream_start_finish (GAsyncResult *result, GError **error);

/* Ends delivery and settles the counters, without blocking. Frames that the application holds stay
 * valid. The state is GG_STATE_STOPPING until the source has stopped. */
GG_API void gg_stream_stop (GgStream *stream);

/* Status. */

/* Static words in lower case, such as "running" and "starved". */
GG_API const char *gg_state_get_name (GgState state);
GG_API const char *gg_counter_get_name (GgCounter counter);

GG_API GgState gg_stream_get_state (GgStream *stream);

/* Returns: (transfer full) (nullable): why the stream has failed or is reconnecting. */
GG_API GError *gg_stream_dup_error (GgStream *stream);

/* Frames since the last start. */
GG_API guint64 gg_stream_get_counter (GgStream *stream, GgCounter counter);

/* How often the camera has been lost and has come back since the last start. */
GG_API guint gg_stream_get_reconnect_count (GgStream *stream);

/* Returns: (transfer full) (nullable): why the latest incomplete frame could not be used. */
GG_API char *gg_stream_dup_incomplete_reason (GgStream *stream);

/* The backend that the last start chose, or the setting if there has been none. */
GG_API GgBackend gg_stream_get_backend (GgStream *stream);

/* Returns: (transfer full) (nullable): the GPU's name, or why the CPU is used; NULL before the
 * first start. */
GG_API char *gg_stream_dup_device_description (GgStream *stream);

/* The kind of memory that the last start gave the source. */
GG_API GgMemory gg_stream_get_memory (GgStream *stream);

/* Returns: (transfer full) (nullable): why memory of the application's went by a plain copy instead
 * of DMA since the last start; NULL if none did. */
GG_API char *gg_stream_dup_plain_copy_reason (GgStream *stream);

/* The way that the last start chose, or the setting if there has been none. */
GG_API GgUpload gg_stream_get_upload (GgStream *stream);

/* How many more frames the application can take and hold before the stream has no slot left for
 * another. At 0, nothing comes until a frame is released. G_MAXUINT unless the stream is running.
 */
GG_API guint gg_stream_get_spare_slot_count (GgStream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgStream, gg_stream_unref)

G_END_DECLS
