/* GgFrame: one exposure, with one image per pipeline. All GPU work on it has finished by the time
 * it is delivered. It stays valid while referenced, even after its stream is gone, and takes up
 * one of the stream's slots for that long. */
#pragma once

#include <gpugrab/format.h>

G_BEGIN_DECLS

/* The parts of a frame's way from the arrival of its last byte to its delivery. Frames that
 * queue up go to the GPU together, and may each report an equal share of its time. */
typedef enum {
  GG_DURATION_QUEUED = 0, /* waiting for a slot, for earlier frames or for a thread to wake */
  GG_DURATION_UPLOAD = 1,
  GG_DURATION_KERNELS = 2, /* own stages included */
  GG_DURATION_DOWNLOAD = 3,
  GG_DURATION_WAITING = 4, /* finished, and waiting for the consumer */
  GG_DURATION_TOTAL = 5,   /* all of these; known also with timing off */
} GgDuration;

GG_API GgFrame *gg_frame_ref (GgFrame *frame);
GG_API void gg_frame_unref (GgFrame *frame);

/* The image of the pipeline called `name`, or of the first pipeline if `name` is NULL. Its height
 * is 0 if the frame has ended above that pipeline's crop. Returns: (nullable): valid as long as the
 * frame; NULL if it had no such pipeline. */
GG_API GgImage *gg_frame_get_image (GgFrame *frame, const char *name);

/* The source's frame number. GigE Vision's 16-bit numbers are counted on past 65535. */
GG_API guint64 gg_frame_get_id (GgFrame *frame);

/* The camera's clock at the exposure. */
GG_API guint64 gg_frame_get_timestamp_ns (GgFrame *frame);

/* CLOCK_MONOTONIC, the clock of g_get_monotonic_time(), when the frame's last byte had arrived; in
 * a replay, as it was recorded. */
GG_API gint64 gg_frame_get_host_time_ns (GgFrame *frame);

/* That instant in nanoseconds since 1970 in UTC, by the host's clock; 0 in the replay of a
 * recording that has lost its start time. */
GG_API gint64 gg_frame_get_utc_ns (GgFrame *frame);

/* The frame as the source sent it: its format, its region on the sensor (any pointer may be NULL)
 * and its size on the link. */
GG_API GgFormat gg_frame_get_format (GgFrame *frame);
GG_API void gg_frame_get_region (GgFrame *frame, guint *x, guint *y, guint *width, guint *height);
GG_API gsize gg_frame_get_payload_bytes (GgFrame *frame);

/* What gg_camera_trigger() returned for this frame, or 0. */
GG_API guint64 gg_frame_get_trigger_number (GgFrame *frame);

/* The numbers that came as chunks, up to 16, by feature name, such as "ChunkExposureTime". The
 * getters return FALSE if the frame has no such chunk; a float is not given as an integer. */
GG_API guint gg_frame_get_chunk_count (GgFrame *frame);
GG_API const char *gg_frame_get_chunk_name (GgFrame *frame, guint index);
GG_API gboolean gg_frame_get_chunk_integer (GgFrame *frame, const char *name, gint64 *value);
GG_API gboolean gg_frame_get_chunk_float (GgFrame *frame, const char *name, double *value);

/* The CUDA device that has the frame's images, or -1 on the CPU backend. */
GG_API gint gg_frame_get_gpu (GgFrame *frame);

/* Returns -1 if timing was switched off or the GPU has been lost. */
GG_API gint64 gg_frame_get_duration_ns (GgFrame *frame, GgDuration duration);

/* Says that work on `cuda_stream`, a cudaStream_t of the frame's GPU, uses this frame. Its memory
 * is then not reused before all that was queued there by the last unref has finished, so the
 * application need not synchronise. The CUDA stream must outlive that unref; if a graph is being
 * captured on it then, the frame waits for the capture to end, and the stream must last until
 * gg_wait_for_cleanup() after that. A frame takes up to four CUDA streams, and fails with
 * GG_ERROR_LIMIT beyond. */
GG_API gboolean gg_frame_add_cuda_stream (GgFrame *frame, gpointer cuda_stream, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFrame, gg_frame_unref)

G_END_DECLS
