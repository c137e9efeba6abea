/* Finding and seeking, and what format version 2 notices. */
#include "record/format.h"
#include "support/recordings.h"

#define N_MADE 1000

/* Frames of 4x1 pixels, 1 ms apart. Ids skip two before frame 300, and begin again at frame 600. */
static GgEntry
make_entry (guint position)
{
  GgEntry entry = {.offset = 4 * position, .stored_bytes = 4};
  guint8 pixels[4];

  gg_layout_init (&entry.raw.layout, 0, gg_format_find (gg_format_parse ("Mono8", NULL)), 4, 1,
                  NULL);
  entry.raw.size = sizeof pixels;
  entry.raw.id = position >= 600 ? position - 599 : 100 + position + (position >= 300 ? 2 : 0);
  entry.raw.host_time_ns = 5000000000 + 1000000 * (gint64) position;
  entry.raw.utc_ns = entry.raw.host_time_ns + 1772373904000000000;
  fill_counter (pixels, sizeof pixels, position);
  entry.checksum = gg_recording_checksum (pixels, sizeof pixels);
  return entry;
}

static void
write_recording (int version, const GgEntry *entries, guint count)
{
  g_autofree char *header = gg_index_make_header (version);
  g_autofree char *info = g_strdup_printf (
      "[Recording]\nFormatVersion=%d\nStartTime=2026-03-01T14:05:09Z\nStartHostTimeNs=5000000000\n",
      version);
  g_autoptr (GString) index = g_string_new (header), line = g_string_new (NULL);
  guint8 data[4 * N_MADE];

  for (guint i = 0; i < count; i++) {
    GgEntry entry = entries != NULL ? entries[i] : make_entry (i);
    gg_index_make_line (version, &entry, line);
    g_string_append (index, line->str);
    fill_counter (data + 4 * i, 4, i);
  }
  g_mkdir_with_parents (scratch_path ("made"), 0777);
  write_scratch ("made/recording.ini", info, -1);
  write_scratch ("made/index.csv", index->str, -1);
  write_scratch ("made/frames.bin", data, 4 * (gssize) count);
}

START_TEST (frames_are_found_by_position_id_and_time)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  guint8 pixels[4];

  for (int version = 1; version <= 2; version++) {
    write_recording (version, NULL, N_MADE);
    g_autoptr (GgRecording) recording = open_recording ("made");

    for (int i = 0; i < 300; i++) {
      guint position = (guint) g_rand_int_range (random, 0, N_MADE);
      OK (gg_recording_read_samples (recording, position, pixels, sizeof pixels, &test_error));
      require_counter (pixels, sizeof pixels, position);
      ck_assert_uint_eq (recorded_value (recording, position, GG_RECORDED_UTC_NS),
                         make_entry (position).raw.utc_ns);
    }
    ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_ID, 150, 150, 0), 50);
    ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_ID, 150, 150, 51), 749);
    ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_ID, 401, 401, 0), N_MADE);
    ck_assert_uint_eq (
        gg_recording_find (recording, GG_RECORDED_ELAPSED_NS, 511000001, G_MAXUINT64, 0), 512);
    ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_MISSING_BEFORE, 1, G_MAXUINT64, 0),
                       300);
    ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_ID, 0, G_MAXUINT64, G_MAXUINT64),
                       N_MADE);
    ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_MISSING), 2);
    ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_RESTARTS), 1);
    ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_PERIOD_NS), 1000000);
    FAILS (gg_recording_read_frame (recording, N_MADE, &test_error), GG_ERROR_NOT_FOUND,
           "among the 1000");
    FAILS (gg_recording_read_payload (recording, 0, pixels, 3, &test_error), GG_ERROR_INVALID,
           "room for 3");
    FAILS (gg_recording_read_samples (recording, 0, pixels, 3, &test_error), GG_ERROR_INVALID,
           "room for 3");
  }
}
END_TEST

static guint64
next_position (GgStream *stream)
{
  g_autoptr (GgFrame) frame = next_frame (stream);
  return (guint64) (gg_frame_get_host_time_ns (frame) - make_entry (0).raw.host_time_ns) / 1000000;
}

START_TEST (a_replay_keeps_to_its_range_and_follows_a_seek)
{
  GgEntry entries[40];

  /* A change of width restarts the stream, and a pause of a day is not waited out. */
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++) {
    entries[i] = make_entry (i);
    if (i >= 20)
      gg_layout_init (&entries[i].raw.layout, 0, entries[i].raw.layout.info, 2, 2, NULL);
  }
  entries[39].follows_pause = TRUE;
  entries[39].raw.host_time_ns += 1000 * G_TIME_SPAN_DAY;
  write_recording (2, entries, G_N_ELEMENTS (entries));

  g_autoptr (GgSource) source = open_replay ("made");
  g_autoptr (GgStream) stream = new_stream (source, "");
  GgReplay *replay = gg_source_get_replay (source);
  gg_replay_set_paced (replay, TRUE);
  gg_replay_set_range (replay, 18, 22);
  gg_replay_set_loop (replay, TRUE);
  OK (gg_stream_start (stream, &test_error));
  for (guint64 i = 0; i < 10; i++)
    ck_assert_uint_eq (next_position (stream), 18 + i % 4);

  gg_stream_stop (stream);
  gg_replay_set_loop (replay, FALSE);
  gg_replay_set_range (replay, 0, G_MAXUINT64);
  gg_replay_seek (replay, 37);
  OK (gg_stream_start (stream, &test_error));
  ck_assert_uint_eq (next_position (stream), 37);
  ck_assert_uint_eq (next_position (stream), 38);
  gg_replay_seek (replay, 3);
  guint64 position = next_position (stream);
  ck_assert_uint_eq (position > 39 ? next_position (stream) : position, 3);
  for (position = 4; position < 39; position++)
    ck_assert_uint_eq (next_position (stream), position);
  ck_assert_uint_gt (next_position (stream), 39);
  FAILS (gg_stream_pop_frame (stream, PATIENCE_US, &test_error), GG_ERROR_END_OF_STREAM, "");

  gg_replay_set_range (replay, 50, 60);
  OK (gg_stream_start (stream, &test_error));
  FAILS (gg_stream_pop_frame (stream, PATIENCE_US, &test_error), GG_ERROR_END_OF_STREAM, "");
}
END_TEST

START_TEST (any_changed_byte_of_a_line_costs_that_frame_alone)
{
  write_recording (2, NULL, 3);
  g_autoptr (GString) index = read_scratch ("made/index.csv");
  guint8 pixels[4];

  for (char *at = strchr (strchr (index->str, '\n') + 1, '\n') + 1; *at != '\n'; at++) {
    *at ^= 1;
    write_scratch ("made/index.csv", index->str, -1);
    *at ^= 1;

    g_autoptr (GgRecording) recording = open_recording ("made");
    ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_DAMAGED), 1);
    FAILS (gg_recording_read_payload (recording, 1, pixels, 4, &test_error), GG_ERROR_IO,
           "Frame 1 of the recording is damaged: its line");
    OK (gg_recording_read_payload (recording, 2, pixels, 4, &test_error));
  }
}
END_TEST

START_TEST (an_index_that_was_saved_again_keeps_its_checksums)
{
  static const char *const edits[][2] = {{"\n", "\r\n"},
                                         {"\n", "\r"},
                                         {"\n", ",\n\n"},
                                         {",", ";"},
                                         {",", "\t"},
                                         {",", " , "},
                                         {"offset", "\xEF\xBB\xBFMonday\nOFFSET"},
                                         {"Mono8", "\"mono8\""}};

  for (gsize i = 0; i < G_N_ELEMENTS (edits); i++) {
    write_recording (2, NULL, N_MADE);
    g_autoptr (GString) index = read_scratch ("made/index.csv");
    g_string_replace (index, edits[i][0], edits[i][1], 0);
    write_scratch ("made/index.csv", index->str, -1);

    g_autoptr (GgRecording) recording = open_recording ("made");
    ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_FRAMES), N_MADE);
    ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_DAMAGED), 0);
    ck_assert_uint_eq (recorded_value (recording, 700, GG_RECORDED_ID), 101);
  }
}
END_TEST

/* Its line has a right checksum. A pool for that size would exceed the budget. */
START_TEST (a_compressed_frame_larger_than_its_geometry_gets_no_memory)
{
  GgEntry entries[] = {make_entry (0), make_entry (1), make_entry (2)};

  entries[1].raw.size = GG_MAX_IMAGE_BYTES;
  write_recording (2, entries, 3);
  gg_set_pinning_budget_bytes (256 << 20);

  g_autoptr (GgSource) source = open_replay ("made");
  g_autoptr (GgStream) stream = new_stream (source, "");
  OK (gg_stream_start (stream, &test_error));
  ck_assert_uint_eq (next_position (stream), 0);
  ck_assert_uint_eq (next_position (stream), 2);
  FAILS (gg_recording_read_samples (gg_replay_get_recording (gg_source_get_replay (source)), 1,
                                    NULL, 0, &test_error),
         GG_ERROR_IO, "a size that its geometry does not have");
  gg_set_pinning_budget_bytes (0);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, frames_are_found_by_position_id_and_time,
           a_replay_keeps_to_its_range_and_follows_a_seek,
           any_changed_byte_of_a_line_costs_that_frame_alone,
           an_index_that_was_saved_again_keeps_its_checksums,
           a_compressed_frame_larger_than_its_geometry_gets_no_memory)
