/* Recordings as sources: whole, damaged and edited. */
#include "support/cameras.h"
#include "support/recordings.h"

#include <unistd.h>

#define PIPELINE "balance=auto demosaic=best gamma=srgb"

static char *
describe (GgFrame *frame)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  g_autofree char *pixels = g_compute_checksum_for_data (G_CHECKSUM_MD5, host_pixels (frame),
                                                         gg_image_get_size_bytes (image));
  guint x = 0, y = 0, width = 0, height = 0;
  gint64 counter = 0;
  double exposure = 0;

  gg_frame_get_region (frame, &x, &y, &width, &height);
  ck_assert (gg_frame_get_chunk_integer (frame, "ChunkCounterValue", &counter));
  ck_assert (!gg_frame_get_chunk_integer (frame, "ChunkExposureTime", &counter));
  ck_assert (gg_frame_get_chunk_float (frame, "ChunkExposureTime", &exposure));
  return g_strdup_printf ("%s %ux%u+%u+%u %x %zu %a %d: %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT
                          " %" G_GINT64_FORMAT " %" G_GUINT64_FORMAT,
                          pixels, width, height, x, y, gg_frame_get_format (frame),
                          gg_frame_get_payload_bytes (frame), exposure, (int) counter,
                          gg_frame_get_id (frame), gg_frame_get_timestamp_ns (frame),
                          gg_frame_get_host_time_ns (frame), gg_frame_get_trigger_number (frame));
}

START_TEST (equals_the_live_run_through_changes_of_format)
{
  static const char *const changes[] = {"ExposureTime=9000.1", "Width=97 OffsetX=4", "Height=20",
                                        "PixelFormat=BayerGR8 SimRowPadding=3",
                                        "ExposureTime=5000"};
  g_auto (Bench) bench = new_bench (PIPELINE);
  g_autoptr (GPtrArray) live = g_ptr_array_new_with_free_func (g_free);

  set_features (
      bench.camera,
      "PixelFormat=BayerRG12p Width=130 Height=60 SimFirstId=65533 ChunkModeActive=1 "
      "ChunkSelector=CounterValue ChunkEnable=1 ChunkSelector=ExposureTime ChunkEnable=1");
  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  g_autoptr (GgRecorder) recorder =
      gg_recorder_new (bench.source, scratch_path ("camera"), &test_error);
  OK (gg_stream_start (bench.stream, &test_error));
  for (gsize i = 0; i < 6 * G_N_ELEMENTS (changes); i++) {
    if (i % 6 == 0)
      set_features (bench.camera, changes[i / 6]);
    OK (gg_camera_trigger (bench.camera, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    g_ptr_array_add (live, describe (frame));
  }
  OK (gg_recorder_finish (recorder, &test_error));
  gg_stream_stop (bench.stream);
  OK (gg_camera_load_features (bench.camera, scratch_path ("camera/features.pfs"), GG_LOAD_DEFAULT,
                               &test_error));
  require_feature (bench.camera, "Width", "130");

  g_autoptr (GgSource) source = open_replay ("camera");
  g_autoptr (GgStream) stream = new_stream (source, PIPELINE);
  for (guint n_laps = 2; n_laps > 0; n_laps--) {
    gg_replay_set_loop (gg_source_get_replay (source), n_laps > 1);
    gg_stream_stop (stream);
    OK (gg_stream_start (stream, &test_error));
    for (guint i = 0; i < n_laps * live->len; i++) {
      g_autoptr (GgFrame) frame = next_frame (stream);
      g_autofree char *replayed = describe (frame);
      ck_assert_str_eq (replayed, live->pdata[i % live->len]);
    }
  }
  FAILS (gg_stream_pop_frame (stream, PATIENCE_US, &test_error), GG_ERROR_END_OF_STREAM, "");
  ck_assert_uint_eq (count_all (stream), live->len);
}
END_TEST

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer log)
{
  g_string_append_printf (log, "%u ", (guint) gg_frame_get_id (frame));
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer log)
{
  if (state == GG_STATE_ENDED && error == NULL)
    g_string_append (log, "end");
}

START_TEST (keeps_the_recorded_pace_and_ends_with_a_notice)
{
  record_line ("paced", 4, 50000);
  g_autoptr (GgSource) source = open_replay ("paced");
  g_autoptr (GgStream) stream = new_stream (source, "");
  g_autoptr (GString) log = g_string_new (NULL);
  gint64 start_us = g_get_monotonic_time ();

  gg_replay_set_paced (gg_source_get_replay (source), TRUE);
  gg_stream_attach (stream, NULL, on_frame, log, NULL);
  gg_stream_attach_state (stream, NULL, on_state, log, NULL);
  OK (gg_stream_start (stream, &test_error));
  EVENTUALLY (strstr (log->str, "end") != NULL);
  ck_assert_str_eq (log->str, "1 2 3 4 end");
  ck_assert_int_ge (g_get_monotonic_time () - start_us, 150000);
}
END_TEST

START_TEST (a_damaged_frame_is_named_and_the_rest_play)
{
  record_line ("damaged", 9, 0);
  g_autoptr (GString) data = read_scratch ("damaged/frames.bin");
  data->str[0] ^= 1;
  data->str[9 * LINE_BYTES - 1] ^= 1;
  write_scratch ("damaged/frames.bin", data->str, (gssize) data->len);
  ck_assert_uint_eq (count_intact_frames ("damaged"), 7);

  g_autoptr (GgSource) source = open_replay ("damaged");
  g_autoptr (GgStream) stream = new_stream (source, "");
  GgReplay *replay = gg_source_get_replay (source);
  gg_replay_set_loop (replay, TRUE);
  OK (gg_stream_start (stream, &test_error));
  for (int i = 0; i < 30; i++)
    gg_frame_unref (next_frame (stream));
  ck_assert_uint_eq (gg_replay_get_damaged_count (replay), 2);
  ck_assert (gg_replay_get_damaged_position (replay, 0) == 0 &&
             gg_replay_get_damaged_position (replay, 1) == 8);
  g_autofree char *reason = gg_stream_dup_incomplete_reason (stream);
  ck_assert (g_pattern_match_simple (
      "Frame ? of the recording (id ?) is damaged: its checksum is wrong", reason));
}
END_TEST

START_TEST (a_last_line_torn_anywhere_is_no_frame)
{
  record_line ("torn", 3, 0);
  g_autoptr (GString) index = read_scratch ("torn/index.csv");
  gssize whole = (gssize) index->len;

  for (gssize size = whole; size == whole || index->str[size] != '\n' || size == whole - 1;
       size--) {
    write_scratch ("torn/index.csv", index->str, size);
    g_autoptr (GgSource) source = open_replay ("torn");
    OK (source);
    ck_assert_uint_eq (gg_replay_get_frame_count (gg_source_get_replay (source)),
                       size >= whole - 1 ? 3 : 2);
  }
  ck_assert_uint_eq (count_intact_frames ("torn"), 2);
}
END_TEST

static void
edit (const char *name, const GString *original, const char *old, const char *new)
{
  g_autoptr (GString) text = g_string_new (original->str);
  ck_assert_uint_gt (g_string_replace (text, old, new, 0), 0);
  write_scratch (name, text->str, -1);
}

START_TEST (an_index_that_was_saved_again_plays_and_a_wrong_one_is_refused)
{
  static const char *const harmless[][2] = {{"\n", "\r\n"},
                                            {"\n", "\r"},
                                            {"\n", ",\n"},
                                            {"offset", "Monday, camera 2\n\noffset"},
                                            {"\n", "\n\n,,,\n"},
                                            {",", ";"},
                                            {",", "\t"},
                                            {",", " , "},
                                            {"offset", "\xEF\xBB\xBF"
                                                       "OFFSET"},
                                            {"Mono8", "\"mono8\""}};
  static const char *const wrong[][3] = {
      {"\n10000,10000", "\n10000,99999999999",
       "Line 3 of index.csv: \"99999999999\" is no value for bytes"},
      {",200,50,", ",70000,50,", "65536"},
      {",1600,", ",8,", "Line 2"},
      {",1600,", ",1601,", "row_bits"},
      {"Mono8", "Mono9", "no value for format"},
      {"Mono8,", "Mono8,a=b", "no value for chunks"},
      {"Mono8,", "Mono8", "14 columns"},
      {"offset", "place", "must begin with the line offset,bytes"}};

  record_line ("edited", 3, 0);
  g_autoptr (GString) index = read_scratch ("edited/index.csv"),
                      info = read_scratch ("edited/recording.ini");
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++) {
    edit ("edited/index.csv", index, wrong[i][0], wrong[i][1]);
    FAILS (open_replay ("edited"), GG_ERROR_INVALID, wrong[i][2]);
  }
  edit ("edited/recording.ini", info, "\n", "\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (harmless); i++) {
    edit ("edited/index.csv", index, harmless[i][0], harmless[i][1]);
    ck_assert_uint_eq (count_intact_frames ("edited"), 3);
  }

  /* A line that points outside the data costs that frame alone. */
  edit ("edited/index.csv", index, "\n10000,", "\n18446744073709551615,");
  ck_assert_uint_eq (count_intact_frames ("edited"), 2);
  ck_assert_int_eq (truncate (scratch_path ("edited/frames.bin"), 3 * LINE_BYTES - 1), 0);
  ck_assert_uint_eq (count_intact_frames ("edited"), 1);
  ck_assert_int_eq (truncate (scratch_path ("edited/frames.bin"), LINE_BYTES - 1), 0);
  FAILS (open_replay ("edited"), GG_ERROR_INVALID, "points outside the 9999 bytes");
  edit ("edited/recording.ini", info, "FormatVersion=1", "FormatVersion=3");
  FAILS (open_replay ("edited"), GG_ERROR_UNSUPPORTED, "format version 3");
  edit ("edited/recording.ini", info, "FormatVersion", "Version");
  FAILS (open_replay ("edited"), GG_ERROR_INVALID, "FormatVersion");
  FAILS (open_replay ("."), GG_ERROR_INVALID, "not a recording");
  FAILS (open_replay ("nowhere"), GG_ERROR_NOT_FOUND, "no folder");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, equals_the_live_run_through_changes_of_format,
           keeps_the_recorded_pace_and_ends_with_a_notice,
           a_damaged_frame_is_named_and_the_rest_play, a_last_line_torn_anywhere_is_no_frame,
           an_index_that_was_saved_again_plays_and_a_wrong_one_is_refused)
