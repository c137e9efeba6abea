/* Every stated limit is refused by name, in a process that is given too little memory and CPU time
 * to find out the hard way. */
#include "support/recordings.h"
#include "support/stages.h"

#include <gpugrab/flat.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEMORY_BYTES (400u << 20)
#define CPU_SECONDS 10
#define REFUSED(call, text) FAILS (call, GG_ERROR_LIMIT, text)

static gboolean
parses (const char *text)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &test_error);
  return pipeline != NULL;
}

static gboolean
parses_dark (const char *path)
{
  g_autofree char *text = g_strconcat ("dark=", path, NULL);
  return parses (text);
}

START_TEST (sizes_of_frames_and_images)
{
  GgFormat mono = gg_format_parse ("Mono8", NULL);
  g_autoptr (GgFeed) feed = gg_feed_new (mono, 64, 64, NULL);
  g_autoptr (GgStream) stream =
      new_stream (gg_feed_get_source (feed), "resize=40000x40000 output=rgb8");

  REFUSED (gg_feed_new (mono, 65537, 1, &test_error), "65536");
  REFUSED (gg_feed_new (mono, 65536, 32769, &test_error), "2 GiB");
  REFUSED (gg_feed_set_stride_bytes (feed, G_MAXSIZE, &test_error), "2 GiB");
  REFUSED (gg_feed_set_payload_bytes (feed, G_MAXSIZE, &test_error), "2 GiB");
  REFUSED (gg_stream_start (stream, &test_error), "2 GiB");
}
END_TEST

START_TEST (pools)
{
  g_auto (Line) line = new_line ("");

  gg_stream_set_buffer_count (line.stream, G_MAXUINT);
  REFUSED (gg_stream_start (line.stream, &test_error), "4096");
  gg_stream_set_buffer_count (line.stream, 4096);
  gg_stream_set_slot_count (line.stream, G_MAXUINT);
  REFUSED (gg_stream_start (line.stream, &test_error), "4096");
  gg_stream_set_slot_count (line.stream, 4096);
  OK (gg_feed_set_payload_bytes (line.feed, 1u << 31, &test_error));
  REFUSED (gg_stream_start (line.stream, &test_error), "pinning budget");

  gg_set_pinning_budget_bytes (G_MAXUINT64);
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_NO_MEMORY, "");
}
END_TEST

START_TEST (pipelines_and_stages)
{
  g_auto (Line) line = new_line ("");
  g_autofree char *endless = g_strnfill (50u << 20, ' ');
  g_autoptr (GString) stages = g_string_new (NULL);

  REFUSED (parses (endless), "65536 bytes");
  register_test_stages ();
  while (stages->len < 65000)
    g_string_append (stages, " stage=invert");
  REFUSED (parses (stages->str), "16 stages");
  for (char name[] = "a"; name[0] < 'a' + 15; name[0]++)
    OK (set_pipeline (line.stream, name, ""));
  REFUSED (set_pipeline (line.stream, "z", ""), "16 pipelines");
}
END_TEST

static gboolean
ask_too_much (GgStage *stage, GgImage *input G_GNUC_UNUSED, gpointer kind,
              GError **error G_GNUC_UNUSED)
{
  if (g_str_equal (kind, "2 GiB"))
    gg_stage_declare_output (stage, GG_OUTPUT_CHW32F, 65536, 65536, 4096);
  else if (g_str_equal (kind, "16 MiB"))
    gg_stage_declare_result_bytes (stage, G_MAXSIZE);
  else
    gg_stage_declare_scratch_bytes (stage, G_MAXSIZE);
  return TRUE;
}

START_TEST (memory_of_stages)
{
  static char *const kinds[] = {"2 GiB", "16 MiB", "2048 MiB"};

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    OK (gg_stage_register ("greedy", ask_too_much, kinds[i], NULL, &test_error));
    g_auto (Line) line = new_line ("stage=greedy");
    REFUSED (gg_stream_start (line.stream, &test_error), kinds[i]);
  }
}
END_TEST

START_TEST (counts_of_things)
{
  static guint8 memory[LINE_BYTES];
  g_auto (Line) line = new_line ("");
  GgSource *source = gg_feed_get_source (line.feed);
  GgStream *streams[65] = {line.stream};

  REFUSED (gg_rig_new (streams, G_N_ELEMENTS (streams), &test_error), "64 streams");
  for (gsize i = 0; i < 4096; i++)
    OK (gg_source_register_memory (source, memory + i, 1, &test_error));
  REFUSED (gg_source_register_memory (source, memory + 4096, 1, &test_error), "4096 ranges");

  start_line (&line);
  for (gsize i = 0; i < 4096; i++)
    gg_feed_discard (line.feed, gg_feed_wrap_memory (line.feed, memory, sizeof memory, NULL));
  REFUSED (gg_feed_wrap_memory (line.feed, memory, sizeof memory, &test_error), "4096 wrapped");
}
END_TEST

START_TEST (flat_handles_and_arguments)
{
  static guint8 memory[4096];
  int sessions[17] = {0}, buffer = 0, status = 0;
  long long address = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (sessions); i++)
    ck_assert_int_eq (gg_flat_open_arrays ("Mono8", 8, 8, 0, &sessions[i]), 0);
  ck_assert_int_eq (gg_flat_lend_buffer (sessions[0], 1LL << 40, &buffer, &address),
                    GG_ERROR_LIMIT);
  ck_assert_int_eq (gg_flat_wait (sessions[0], 3600001), GG_ERROR_INVALID);

  gsize n_handles = G_N_ELEMENTS (sessions);
  for (gsize i = 0; status == 0; i++, n_handles += status == 0)
    status = gg_flat_register_array (sessions[i / sizeof memory], memory + i % sizeof memory, 1,
                                     &buffer);
  ck_assert_int_eq (status, GG_ERROR_LIMIT);
  ck_assert_uint_eq (n_handles, 65536);
  for (gsize i = 0; i < G_N_ELEMENTS (sessions); i++)
    gg_flat_close (sessions[i]);
}
END_TEST

/* Ten gigabytes of zeros after `head`, which take no room on the disk. */
static const char *
write_huge (const char *name, const char *head)
{
  ck_assert_int_eq (truncate (write_scratch (name, head, -1), G_GINT64_CONSTANT (10) << 30), 0);
  return scratch_path (name);
}

START_TEST (files_that_are_huge_or_never_end)
{
  static const char *const names[] = {"a.png", "a.tif", "a.pgm", "a.npy"};
  g_autoptr (GgSource) source = gg_source_open ("sim", NULL);
  GgCamera *camera = gg_source_get_camera (source);

  REFUSED (gg_camera_load_features (camera, write_huge ("a.pfs", ""), 0, &test_error), "16 MiB");
  REFUSED (parses_dark (write_huge ("large.pgm", "P5 60000 60000 255\n")), "2 GiB");
  FAILS (parses_dark (write_huge ("comment.pgm", "P5 #")), GG_ERROR_INVALID, "comment.pgm");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    FAILS (parses_dark (write_huge (names[i], "")), GG_ERROR_INVALID, names[i]);
    ck_assert (unlink (scratch_path (names[i])) == 0 &&
               mkfifo (scratch_path (names[i]), 0600) == 0);
    FAILS (parses_dark (scratch_path (names[i])), GG_ERROR_IO, "not a file");
  }
}
END_TEST

START_TEST (recordings)
{
  g_autofree char *header = NULL;

  record_line ("take", 1, 0);
  OK (g_file_get_contents (scratch_path ("take/index.csv"), &header, NULL, &test_error));
  strchr (header, '\n')[1] = '\0';
  write_huge ("take/index.csv", header);
  FAILS (open_replay ("take"), GG_ERROR_INVALID, "4096 bytes");

  g_autoptr (GString) index = g_string_new (header);
  for (guint i = 0; i <= 65536; i++)
    g_string_append_printf (index, "0,8,1,1,1,0,%u,1,0,0,64,0x01080001,Mono8,,0x00000000\n",
                            1 + i % 2);
  write_scratch ("take/index.csv", index->str, -1);
  REFUSED (open_replay ("take"), "65536 times");
  write_huge ("take/recording.ini", "[Recording]\n");
  FAILS (open_replay ("take"), GG_ERROR_INVALID, "no small file");
}
END_TEST

__attribute__ ((constructor)) static void
cap_the_process (void)
{
  g_assert_true (setrlimit (RLIMIT_DATA, &(struct rlimit){MEMORY_BYTES, MEMORY_BYTES}) == 0 &&
                 setrlimit (RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}) == 0);
}

TEST_MAIN (NEEDS_NETWORK, sizes_of_frames_and_images, pools, pipelines_and_stages, memory_of_stages,
           counts_of_things, flat_handles_and_arguments, files_that_are_huge_or_never_end,
           recordings)
