#include "crossing/recorded.h"

#define FOLDER "round/recording"

GgRecorder *
start_recorder (Consumer *consumer, gboolean compresses)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();

  gg_recorder_options_set_compression (options, compresses);
  GgRecorder *recorder =
      consumer->rig != NULL
          ? gg_recorder_new_for_rig (consumer->rig, scratch_path (FOLDER), options, &test_error)
          : gg_recorder_new_with_options (consumer->intakes[0].sender->bench.source,
                                          scratch_path (FOLDER), options, &test_error);
  OK (recorder);
  gg_recorder_set_buffer_count (recorder, 8);
  return recorder;
}

/* A frame that its camera cut short is recorded as it was sent, but must not pass for an image. */
static void
require_no_samples (GgRecording *recording, guint64 position, const Recipe *sensor)
{
  gsize size = 3 * sizeof (guint16) * (gsize) (sensor->width * sensor->height);
  g_autofree guint8 *samples = g_malloc (size);

  FAILS (gg_recording_read_samples (recording, position, samples, size, &test_error), GG_ERROR_IO,
         "bytes");
}

/* Returns how many frames it has. */
static guint64
read_back (const Sender *sender, const char *folder)
{
  g_autoptr (GgRecording) recording = gg_recording_open (folder, &test_error);
  OK (recording);
  guint64 n_frames = gg_recording_get_total (recording, GG_RECORDING_FRAMES);
  guint n_restarts = sender->n_sent_before_replugging > 0;
  gint64 previous = 0;

  for (guint64 position = 0; position < n_frames; position++) {
    g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (recording, position, &test_error);
    OK (frame);
    gsize size = gg_recorded_frame_get_value (frame, GG_RECORDED_PAYLOAD_BYTES);
    gint64 number = (gint64) gg_recorded_frame_get_value (frame, GG_RECORDED_ID);
    g_autofree guint8 *payload = g_malloc (size);

    if (size < oracle_count_payload_bytes (&sender->sensor) && sender->fault == DAMAGE) {
      require_no_samples (recording, position, &sender->sensor);
      continue;
    }
    REQUIRE (sender->bench.camera == NULL ||
                 gg_recorded_frame_get_chunk_integer (frame, "ChunkCounterValue", &number),
             "The recorded frame has no counter");
    REQUIRE (number > previous || n_restarts-- > 0, "Frame %d is recorded after %d", (int) number,
             (int) previous);
    OK (gg_recording_read_payload (recording, position, payload, size, &test_error));
    require_counter (payload, oracle_count_payload_bytes (&sender->sensor), (guint64) number);
    previous = number;
  }
  return n_frames;
}

static guint64
sum_counter (const Consumer *consumer, GgCounter counter)
{
  guint64 sum = 0;

  for (guint i = 0; i < consumer->n_intakes; i++)
    sum += counted (consumer->intakes[i].sender->bench.stream, counter);
  return sum;
}

/* The recorder sees a frame before the stream does, which may then find it short or have no room.
 */
static void
require_all_seen (const Consumer *consumer, guint64 n_seen)
{
  guint64 n_passed = sum_counter (consumer, GG_COUNTER_DELIVERED) +
                     sum_counter (consumer, GG_COUNTER_DROPPED) +
                     sum_counter (consumer, GG_COUNTER_CANCELLED);

  ck_assert_uint_ge (n_seen, n_passed);
  ck_assert_uint_le (n_seen, n_passed + sum_counter (consumer, GG_COUNTER_INCOMPLETE) +
                                 sum_counter (consumer, GG_COUNTER_STARVED));
}

void
require_recording (Consumer *consumer, GgRecorder *recorder, gboolean has_all)
{
  OK (gg_recorder_finish (recorder, &test_error));
  guint64 n_written = gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN), n_read = 0;

  if (has_all)
    require_all_seen (consumer, n_written + gg_recorder_get_counter (recorder, GG_RECORDER_LOST));
  gg_recorder_free (recorder);

  /* A recorder that began late may have had no frame, and then leaves no folder. */
  g_auto (GStrv) folders = gg_recording_list_cameras (scratch_path (FOLDER), NULL);
  for (char **folder = folders; folder != NULL && *folder != NULL; folder++)
    n_read += read_back (consumer->intakes[g_str_has_suffix (*folder, "-1")].sender, *folder);
  ck_assert_uint_eq (n_read, n_written);
  ck_assert (n_written > 0 || !has_all);
}
