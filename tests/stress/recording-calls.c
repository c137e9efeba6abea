/* Recorders, recordings and replays. */
#include "stress/world.h"

static void
inspect_recording (GgRecording *recording)
{
  guint64 count = gg_recording_get_total (recording, GG_RECORDING_FRAMES),
          position = below ((guint) count + 1);
  GError *error = NULL;
  g_autoptr (GgRecordedFrame) frame = NULL;
  gint64 integer = 0;
  double real = 0;

  g_assert_nonnull (gg_recording_get_source (recording));
  g_assert_cmpuint (gg_recording_find (recording, GG_RECORDED_IS_DAMAGED, TRUE, TRUE, 0), ==,
                    count);
  if (!TRY (frame = gg_recording_read_frame (recording, position, &error)))
    return;

  gsize size = 3 * gg_recorded_frame_get_value (frame, GG_RECORDED_PAYLOAD_BYTES);
  g_autofree guint8 *bytes = g_malloc (size);
  g_assert_true (gg_recording_read_payload (recording, position, bytes, size, NULL));
  TRY (gg_recording_read_samples (recording, position, bytes, size / (1 + below (4)), &error));
  g_assert_cmpfloat (gg_recorded_frame_get_exposure_us (frame), >=, 0);
  gg_recorded_frame_get_note (frame, below (2));
  gg_recorded_frame_get_chunk_integer (frame, "ChunkCounterValue", &integer);
  if (gg_recorded_frame_get_chunk_name (frame, 0) != NULL)
    g_assert_true (gg_recorded_frame_get_chunk_float (
        frame, gg_recorded_frame_get_chunk_name (frame, 0), &real));
}

static void
use_replay (GgReplay *replay)
{
  guint count = (guint) gg_replay_get_frame_count (replay);

  gg_replay_set_paced (replay, below (4) > 0);
  gg_replay_set_loop (replay, (gboolean) below (2));
  g_assert_cmpuint (count, >, 0);
  if (below (4) == 0)
    gg_replay_set_range (replay, below (count / 2 + 1), count + 1 - below (count / 2 + 1));
  if (below (4) == 0)
    gg_replay_seek (replay, below (count + 2));
  inspect_recording (gg_replay_get_recording (replay));
  for (guint i = 0; i < gg_replay_get_damaged_count (replay); i++)
    g_error ("Frame %d is damaged", (int) gg_replay_get_damaged_position (replay, i));
}

static GgRecorder *
new_recorder (GgSource *source, GError **error)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_autoptr (GgRig) rig = below (3) == 0 ? LOOK (&world.rig, gg_rig_ref) : NULL;
  const char *path = new_path ();

  gg_recorder_options_set_compression (options, (gboolean) below (2));
  gg_recorder_options_set_segments (options, below (2) * 20000, below (2) * 30000,
                                    below (2) * 100000);
  gg_recorder_options_set_events (options, below (2) * 30000, below (2) * 30000, below (2) * 60000);

  GgRecorder *recorder = rig != NULL ? gg_recorder_new_for_rig (rig, path, options, error)
                         : below (4) == 0
                             ? gg_recorder_new (source, path, error)
                             : gg_recorder_new_with_options (source, path, options, error);
  if (recorder != NULL)
    g_atomic_pointer_set (&world.recorded_path, path);
  return recorder;
}

/* It may be another recorder's, and still grow. */
static void
open_latest (void)
{
  g_auto (GStrv) folders = NULL;
  g_autoptr (GgRecording) recording = NULL;
  GError *error = NULL;

  if (TRY (folders =
               gg_recording_list_cameras (g_atomic_pointer_get (&world.recorded_path), &error)) &&
      TRY (recording = gg_recording_open (folders[0], &error)))
    gg_recording_find (recording, below (GG_RECORDED_SAMPLE_BYTES + 1), 1, G_MAXUINT64, 0);
}

static void
annotate (GgRecorder *recorder)
{
  g_autoptr (GgFrame) frame = LOOK (&world.frames[below (N_HELD)], gg_frame_ref);
  GError *error = NULL;

  if (frame == NULL)
    return;
  TRY (below (2) ? gg_recorder_mark_frame (recorder, frame, &error)
                 : gg_recorder_add_note (recorder, frame, "a \"note\"", &error));
  g_assert_cmpint (gg_frame_get_utc_ns (frame), >, 0);
  if (below (8) == 0) {
    g_autofree char *path = g_strconcat (new_path (), ONE_OF (".bmp", ".jpg", ".raw", ""), NULL);
    TRY (gg_image_save (gg_frame_get_image (frame, NULL), path, &error));
  }
}

/* A recorder has one owner, so it is taken out while it is used. */
void
use_recorder (void)
{
  g_autoptr (GgRecorder) recorder = swap (&world.recorder, NULL);
  GgSource *source = world.sources[below (N_SOURCES)];
  guint choice = below (10);
  GError *error = NULL;

  if (gg_source_get_replay (source) != NULL)
    use_replay (gg_source_get_replay (source));
  if (recorder == NULL) {
    if (!TRY (recorder = new_recorder (source, &error)))
      return;
    gg_recorder_set_frame_limit (recorder, 50);
    gg_recorder_set_buffer_count (recorder, 1 + below (4));
  } else if (choice == 0) {
    TRY (gg_recorder_finish (recorder, &error));
    open_latest ();
  } else if (choice < 5) {
    gg_recorder_save_event (recorder);
  }
  annotate (recorder);
  g_assert_null (gg_recorder_dup_error (recorder));
  g_assert_nonnull (gg_source_get_address (source));
  gg_recorder_get_counter (recorder, below (GG_RECORDER_STORED_PLAIN + 1));
  if (choice > 1)
    PUT (&world.recorder, g_steal_pointer (&recorder), gg_recorder_free);
}
