/* GgRecording: one camera's recorded frames, in any order and without a stream. A frame's position
 * counts from 0. Calls that take or find a position read the disk, and so block. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_RECORDING_FRAMES = 0,
  GG_RECORDING_DURATION_NS = 1, /* from the first frame to the last */
  GG_RECORDING_PERIOD_NS = 2,   /* the mean between frames, without the pauses between events */
  GG_RECORDING_BYTES = 3,
  GG_RECORDING_STORED_BYTES = 4,
  GG_RECORDING_GAPS = 5,     /* places where ids are missing */
  GG_RECORDING_MISSING = 6,  /* those ids */
  GG_RECORDING_RESTARTS = 7, /* of the ids, as after a reconnection */
  GG_RECORDING_PAUSES = 8,   /* between events */
  GG_RECORDING_DAMAGED = 9,  /* frames, as far as the index shows; only reading finds the rest */
  GG_RECORDING_DAMAGED_NOTES = 10,
  GG_RECORDING_SEGMENTS = 11,
  GG_RECORDING_VERSION = 12, /* of the format */
} GgRecordingTotal;

/* The first are what the GgFrame's getters of these names gave. Of a frame whose line in the index
 * is damaged, all are 0 but GG_RECORDED_IS_DAMAGED. */
typedef enum {
  GG_RECORDED_ID = 0,
  GG_RECORDED_TIMESTAMP_NS = 1,
  GG_RECORDED_HOST_TIME_NS = 2,
  GG_RECORDED_UTC_NS = 3,
  GG_RECORDED_TRIGGER_NUMBER = 4,
  GG_RECORDED_FORMAT = 5,
  GG_RECORDED_X = 6,
  GG_RECORDED_Y = 7,
  GG_RECORDED_WIDTH = 8,
  GG_RECORDED_HEIGHT = 9,
  GG_RECORDED_PAYLOAD_BYTES = 10,
  GG_RECORDED_STORED_BYTES = 11,
  GG_RECORDED_ELAPSED_NS = 12, /* host time since the first frame */
  GG_RECORDED_SET_NUMBER = 13, /* in a rig, from 1; 0 if the rig did not see the frame in time */
  GG_RECORDED_MISSING_BEFORE = 14, /* ids since the frame before, unless a pause lies between */
  GG_RECORDED_FOLLOWS_PAUSE = 15,
  GG_RECORDED_IS_DAMAGED = 16,
  GG_RECORDED_IS_MARKED = 17,
  GG_RECORDED_NOTE_COUNT = 18,
  /* For gg_recording_read_samples(); 0 for a format that gpugrab does not know. */
  GG_RECORDED_CHANNEL_COUNT = 19,
  GG_RECORDED_SAMPLE_BYTES = 20, /* 1 or 2 for integers, 4 for floats */
} GgRecordedValue;

/* The folders of a rig's cameras, each a recording of its own; or `folder` alone, if it is that of
 * one camera. Blocks, and fails as the next one does. Returns: (transfer full): for g_strfreev().
 */
GG_API char **gg_recording_list_cameras (const char *folder, GError **error);

/* Checks the whole index, but keeps little of it. Of a recording that still grows, it has the
 * frames so far. Blocks. Fails with GG_ERROR_NOT_FOUND, with GG_ERROR_INVALID, also for the folder
 * of several cameras, or with GG_ERROR_UNSUPPORTED for a later format. Returns: (transfer full). */
GG_API GgRecording *gg_recording_open (const char *folder, GError **error);
GG_API void gg_recording_free (GgRecording *recording);

/* The address of what was recorded. */
GG_API const char *gg_recording_get_source (GgRecording *recording);

GG_API guint64 gg_recording_get_total (GgRecording *recording, GgRecordingTotal total);

/* The first position from `start` on whose frame has that value from `least` to `most`, or the
 * number of frames if there is none. This finds a frame by id or time, and the next gap or mark. */
GG_API guint64 gg_recording_find (GgRecording *recording, GgRecordedValue value, guint64 least,
                                  guint64 most, guint64 start);

/* All but the pixels. Fails with GG_ERROR_NOT_FOUND past the end, and with GG_ERROR_IO if the files
 * have changed or gone. Returns: (transfer full). */
GG_API GgRecordedFrame *gg_recording_read_frame (GgRecording *recording, guint64 position,
                                                 GError **error);

/* The payload as it was sent, checked against its checksum. Fails likewise, with GG_ERROR_IO if the
 * frame is damaged, and with GG_ERROR_INVALID if it does not fit `size` bytes. */
GG_API gboolean gg_recording_read_payload (GgRecording *recording, guint64 position, gpointer data,
                                           gsize size, GError **error);

/* The same, unpacked: height x width x channels unscaled samples without padding. A mosaic stays a
 * mosaic, and colour is red, green, blue. Fails with GG_ERROR_UNSUPPORTED for an unknown format. */
GG_API gboolean gg_recording_read_samples (GgRecording *recording, guint64 position, gpointer data,
                                           gsize size, GError **error);

/* GgRecordedFrame: it may outlive its recording. */

GG_API void gg_recorded_frame_free (GgRecordedFrame *frame);
GG_API guint64 gg_recorded_frame_get_value (GgRecordedFrame *frame, GgRecordedValue value);

/* Returns: (nullable): NULL past the last. */
GG_API const char *gg_recorded_frame_get_note (GgRecordedFrame *frame, guint index);
GG_API const char *gg_recorded_frame_get_chunk_name (GgRecordedFrame *frame, guint index);

/* As a GgFrame's. */
GG_API gboolean gg_recorded_frame_get_chunk_integer (GgRecordedFrame *frame, const char *name,
                                                     gint64 *value);
GG_API gboolean gg_recorded_frame_get_chunk_float (GgRecordedFrame *frame, const char *name,
                                                   double *value);

/* From its chunk, or else the camera's setting when the recording began; 0 if unknown, as when that
 * was automatic. */
GG_API double gg_recorded_frame_get_exposure_us (GgRecordedFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRecording, gg_recording_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRecordedFrame, gg_recorded_frame_free)

G_END_DECLS
