/* What a power cut leaves: all that was synced, and any part of what was not. */
#include "support/cameras.h"
#include "support/recordings.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

#define SECTOR 512
#define N_SYNCED 20
#define N_FRAMES 50

/* Of frames.bin and index.csv. */
static gint synced_bytes[2], is_power_off;

int __real_fdatasync (int fd); /* NOLINT */
int __wrap_fdatasync (int fd); /* NOLINT */

int
__wrap_fdatasync (int fd) /* NOLINT */
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd),
                  *path = g_file_read_link (link, NULL);
  struct stat status;

  if (!g_atomic_int_get (&is_power_off) && fstat (fd, &status) == 0)
    g_atomic_int_set (&synced_bytes[g_str_has_suffix (path, ".csv")], (gint) status.st_size);
  return __real_fdatasync (fd);
}

static GString *
cut_power (const GString *whole, gsize n_safe, GRand *random)
{
  GString *left = g_string_new_len (
      whole->str, g_rand_boolean (random)
                      ? (gssize) whole->len
                      : g_rand_int_range (random, (gint) n_safe, (gint) whole->len));
  int rarity = 1 << g_rand_int_range (random, 0, 7);

  for (gsize at = n_safe; at < left->len; at += SECTOR - at % SECTOR)
    if (g_rand_int_range (random, 0, rarity) == 0)
      memset (left->str + at, 0, MIN (SECTOR - at % SECTOR, left->len - at));
  return left;
}

static gboolean
is_kept (const GString *whole, const GString *left, gsize from, gsize size)
{
  return from + size <= left->len && memcmp (whole->str + from, left->str + from, size) == 0;
}

static guint64
count_kept (const GString *index, const GString *index_left, const GString *data,
            const GString *data_left)
{
  guint64 count = 0;

  for (const char *at = strchr (index->str, '\n') + 1; *at != '\0'; at = strchr (at, '\n') + 1) {
    const char *next = strchr (at, '\n') + 1;
    gsize from = g_ascii_strtoull (at, NULL, 10),
          to = *next != '\0' ? g_ascii_strtoull (next, NULL, 10) : data->len;

    count += is_kept (index, index_left, (gsize) (at - index->str), strcspn (at, "\n")) &&
             is_kept (data, data_left, from, to - from);
  }
  return count;
}

static void
try_power_cuts (const char *name, const GgRecorderOptions *options)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  g_autofree char *index_name = g_strconcat (name, "/index.csv", NULL),
                  *data_name = g_strconcat (name, "/frames.bin", NULL);
  g_auto (Line) line = new_line ("");
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, name, options);
  GStatBuf index_status;

  g_atomic_int_set (&is_power_off, FALSE);
  start_line (&line);
  pass_frames (&line, N_SYNCED);
  /* With no further frame, and no end of the recording. */
  EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == N_SYNCED);
  g_stat (scratch_path (index_name), &index_status);
  EVENTUALLY (g_atomic_int_get (&synced_bytes[0]) ==
                  (gint) gg_recorder_get_counter (recorder, GG_RECORDER_STORED_BYTES) &&
              g_atomic_int_get (&synced_bytes[1]) == index_status.st_size);
  g_atomic_int_set (&is_power_off, TRUE);
  pass_frames (&line, N_FRAMES - N_SYNCED);
  OK (gg_recorder_finish (recorder, &test_error));

  g_autoptr (GString) data = read_scratch (data_name), index = read_scratch (index_name);
  for (int round = 0; round < 40; round++) {
    g_autoptr (GString) data_left = cut_power (data, (gsize) synced_bytes[0], random),
                        index_left = cut_power (index, (gsize) synced_bytes[1], random);
    guint64 n_intact = count_kept (index, index_left, data, data_left);

    write_scratch (data_name, data_left->str, (gssize) data_left->len);
    write_scratch (index_name, index_left->str, (gssize) index_left->len);
    ck_assert_uint_ge (n_intact, N_SYNCED);
    ck_assert_uint_eq (count_intact_frames (name), n_intact);
  }
}

START_TEST (every_intact_frame_plays)
{
  try_power_cuts ("plain", NULL);
}
END_TEST

START_TEST (every_intact_compressed_frame_plays)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();

  gg_recorder_options_set_compression (options, TRUE);
  try_power_cuts ("compressed", options);
}
END_TEST

START_TEST (a_new_segment_in_any_state_costs_no_earlier_one)
{
  static const char zeros[SECTOR];
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_auto (Line) line = new_line ("");

  gg_recorder_options_set_segments (options, 0, 11 * LINE_BYTES, 0);
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "cut", options);
  start_line (&line);
  pass_frames (&line, 19);
  OK (gg_recorder_finish (recorder, &test_error));

  g_autoptr (GString) index = read_scratch ("cut/index-000002.csv"),
                      data = read_scratch ("cut/frames-000002.bin");
  guint64 n_before = 19 - data->len / LINE_BYTES, n_after_hole = 0;
  for (const char *at = index->str + SECTOR - 1; (at = strchr (at, '\n') + 1)[0] != '\0';)
    n_after_hole++;
  for (gssize size = 0; size < 220; size += 7) {
    write_scratch ("cut/index-000002.csv", index->str, size);
    ck_assert_uint_eq (count_intact_frames ("cut"), n_before);
  }
  write_scratch ("cut/index-000002.csv", zeros, sizeof zeros);
  ck_assert_uint_eq (count_intact_frames ("cut"), n_before);
  memset (index->str, 0, SECTOR);
  write_scratch ("cut/index-000002.csv", index->str, (gssize) index->len);
  ck_assert_uint_gt (n_after_hole, 0);
  ck_assert_uint_eq (count_intact_frames ("cut"), n_before + n_after_hole);
  ck_assert_int_eq (g_remove (scratch_path ("cut/frames-000002.bin")), 0);
  ck_assert_uint_eq (count_intact_frames ("cut"), n_before);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, every_intact_frame_plays, every_intact_compressed_frame_plays,
           a_new_segment_in_any_state_costs_no_earlier_one)
