/* GgRecorder: writes a source's frames to a folder as they were sent, beside whatever its stream
 * makes of them. docs/recording.md specifies the folder. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_RECORDER_WRITTEN = 0, /* frames that the index lists */
  GG_RECORDER_LOST = 1, /* frames that came while all its buffers were in use, or after a failure */
  GG_RECORDER_BYTES = 2, /* of the frames that were written */
} GgRecorderCounter;

/* Makes `folder`, saves the camera's features there, and records whenever a stream runs on the
 * source. Made before the stream starts, it gets buffers of its own; otherwise it may use half of
 * the stream's. Blocks. Fails with GG_ERROR_INVALID if the folder is not empty, with GG_ERROR_BUSY
 * if the source has a recorder, and with GG_ERROR_IO. Returns: (transfer full). */
GG_API GgRecorder *gg_recorder_new (GgSource *source, const char *folder, GError **error);

/* Finishes on a clean-up thread, if that has not been done. Does not block. */
GG_API void gg_recorder_free (GgRecorder *recorder);

/* How many frames may wait for the disk, up to 4096, from the stream's next start. 0 chooses: 256
 * MiB, but 4 to 256. */
GG_API void gg_recorder_set_buffer_count (GgRecorder *recorder, guint count);

/* Records no more than this many frames, and does not count later ones as lost. 0 is no limit. */
GG_API void gg_recorder_set_frame_limit (GgRecorder *recorder, guint64 n_frames);

/* Stops recording, and blocks until all is on the disk. A recording without a frame is removed.
 * Fails with the GG_ERROR_IO that stopped it, such as a full disk; the frames before that are
 * intact. */
GG_API gboolean gg_recorder_finish (GgRecorder *recorder, GError **error);

GG_API guint64 gg_recorder_get_counter (GgRecorder *recorder, GgRecorderCounter counter);

/* Returns: (transfer full) (nullable): why it has stopped writing. The stream is not affected. */
GG_API GError *gg_recorder_dup_error (GgRecorder *recorder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRecorder, gg_recorder_free)

G_END_DECLS
