/* GgRecorder: writes a source's frames to a folder as they were sent, beside whatever its stream
 * makes of them. docs/recording.md explains the options. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_RECORDER_WRITTEN = 0,      /* frames that the index lists */
  GG_RECORDER_LOST = 1,         /* frames that came while no buffer was free, or after a failure */
  GG_RECORDER_BYTES = 2,        /* of the frames that were written */
  GG_RECORDER_STORED_BYTES = 3, /* the same, as compressed */
  GG_RECORDER_STORED_PLAIN = 4, /* frames that there was no time to compress */
} GgRecorderCounter;

/* GgRecorderOptions: all off at first. A recorder copies them. For one thread at a time. */

/* Returns: (transfer full). */
GG_API GgRecorderOptions *gg_recorder_options_new (void);
GG_API void gg_recorder_options_free (GgRecorderOptions *options);

/* Lossless, on worker threads. When they fall behind, frames are stored plain rather than lost. */
GG_API void gg_recorder_options_set_compression (GgRecorderOptions *options, gboolean compresses);

/* Begins new files after that long or that many bytes, and removes the recording's oldest so that
 * it stays within `cap_bytes`. Each may be 0 for none. The cap must hold two segments of `bytes`.
 */
GG_API void gg_recorder_options_set_segments (GgRecorderOptions *options, gint64 duration_us,
                                              guint64 bytes, guint64 cap_bytes);

/* Keeps the last `before_us` in memory, and writes only what gg_recorder_save_event() asks for.
 * That takes up to `memory_bytes`, or a quarter of RAM if it is 0; frames of an event that did not
 * fit count as lost. */
GG_API void gg_recorder_options_set_events (GgRecorderOptions *options, gint64 before_us,
                                            gint64 after_us, guint64 memory_bytes);

/* Makes `folder`, saves the camera's features there, and records whenever a stream runs on the
 * source. Made before the stream starts, it gets buffers of its own; otherwise it may use half of
 * the stream's. Blocks. Fails with GG_ERROR_INVALID if the folder is not empty, with GG_ERROR_BUSY
 * if the source has a recorder, and with GG_ERROR_IO. Returns: (transfer full). */
GG_API GgRecorder *gg_recorder_new (GgSource *source, const char *folder, GError **error);

/* The same with `options`, which may be NULL. Returns: (transfer full). */
GG_API GgRecorder *gg_recorder_new_with_options (GgSource *source, const char *folder,
                                                 const GgRecorderOptions *options, GError **error);

/* The same for all of a rig's sources, with the set that each frame went into. Its counters are
 * sums over them. Returns: (transfer full). */
GG_API GgRecorder *gg_recorder_new_for_rig (GgRig *rig, const char *folder,
                                            const GgRecorderOptions *options, GError **error);

/* Finishes on a clean-up thread, if that has not been done. Does not block. */
GG_API void gg_recorder_free (GgRecorder *recorder);

/* How many frames may wait for the disk, up to 4096, from the stream's next start. 0 chooses: 256
 * MiB, but 4 to 256. */
GG_API void gg_recorder_set_buffer_count (GgRecorder *recorder, guint count);

/* Records no more than this many frames, or sets of a rig, and does not count later ones as lost. 0
 * is no limit. */
GG_API void gg_recorder_set_frame_limit (GgRecorder *recorder, guint64 n_frames);

/* Marks the newest frame, and saves the time before and after now that the options name. Events may
 * overlap, and no frame is saved twice. */
GG_API void gg_recorder_save_event (GgRecorder *recorder);

/* These put a mark, or up to 4096 bytes of UTF-8, on a frame that a stream has delivered. They go
 * wherever the frame goes, so nowhere if it is not recorded. They fail with GG_ERROR_INVALID for
 * another source's frame, with GG_ERROR_LIMIT, with GG_ERROR_NOT_RUNNING after the finish, or with
 * the error that has stopped the recorder. */
GG_API gboolean gg_recorder_mark_frame (GgRecorder *recorder, GgFrame *frame, GError **error);
GG_API gboolean gg_recorder_add_note (GgRecorder *recorder, GgFrame *frame, const char *text,
                                      GError **error);

/* Stops recording, and blocks until all is on the disk. A recording without a frame is removed.
 * Fails with the GG_ERROR_IO that stopped it, such as a full disk; the frames before that are
 * intact. */
GG_API gboolean gg_recorder_finish (GgRecorder *recorder, GError **error);

GG_API guint64 gg_recorder_get_counter (GgRecorder *recorder, GgRecorderCounter counter);

/* Returns: (transfer full) (nullable): why it has stopped writing. The stream is not affected. */
GG_API GError *gg_recorder_dup_error (GgRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRecorder, gg_recorder_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRecorderOptions, gg_recorder_options_free)

G_END_DECLS
