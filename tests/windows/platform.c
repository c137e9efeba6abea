/* What only Windows has. */
#include "pipeline/words.h"
#include "platform/files.h"
#include "platform/windows/win32.h"
#include "support/streams.h"

#include <glib/gstdio.h>

START_TEST (the_handle_wakes_a_windows_wait)
{
  g_auto (Line) line = new_line ("");
  HANDLE handle = gg_stream_get_wait_handle (line.stream);

  ck_assert_int_eq (gg_stream_get_fd (line.stream), -1);
  OK (gg_stream_start (line.stream, &test_error));
  ck_assert_uint_eq (WaitForSingleObject (handle, 20), WAIT_TIMEOUT);
  OK (gg_feed_submit (line.feed, gg_feed_take_buffer (line.feed, PATIENCE_US, NULL), &test_error));
  ck_assert_uint_eq (WaitForSingleObject (handle, PATIENCE_US / 1000), WAIT_OBJECT_0);
  ck_assert_uint_eq (WaitForSingleObject (handle, 0), WAIT_OBJECT_0);
  gg_frame_unref (next_frame (line.stream));
  ck_assert_uint_eq (WaitForSingleObject (handle, 0), WAIT_TIMEOUT);
}
END_TEST

START_TEST (backslashes_in_a_pipeline_are_those_of_paths)
{
  static const char *const cases[][2] = {
      {"dark=C:\\maps\\new.png", "dark=C:\\maps\\new.png"},
      {"dark=\"C:\\my maps\\#1.png\"", "dark=C:\\my maps\\#1.png"},
      {"dark='\\\\server\\a b\\x.png'", "dark=\\\\server\\a b\\x.png"},
      {"dark=\\\\server\\$x\\#.png", "dark=\\\\server\\$x\\#.png"},
      {"dark=\"C:\\Ann's\\'x.png\"", "dark=C:\\Ann's\\'x.png"}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (GStrv) words = gg_pipeline_split (cases[i][0], &test_error);
    g_autoptr (GString) text = g_string_new (NULL);

    OK (words);
    ck_assert_str_eq (words[0], cases[i][1]);
    gg_words_append (text, words[0]);
    g_auto (GStrv) again = gg_pipeline_split (text->str, &test_error);
    OK (again);
    ck_assert_str_eq (again[0], cases[i][1]);
  }
}
END_TEST

START_TEST (files_are_binary_and_reach_past_four_gibibytes)
{
  const guint64 offset = G_GUINT64_CONSTANT (5) << 30;
  int fd = gg_create_file (scratch_path ("большой 文件"));
  char bytes[8] = "";

  ck_assert_int_eq (write (fd, "\n\x1A", 2), 2);
  ck_assert_int_eq (lseek (fd, 0, SEEK_END), 2);
  ck_assert_int_eq (gg_write_at (fd, "end", 3, offset), 3);
  ck_assert_int_eq (lseek (fd, 0, SEEK_END), offset + 3);
  ck_assert_int_eq (gg_read_at (fd, bytes, sizeof bytes, offset), 3);
  ck_assert_str_eq (bytes, "end");
  ck_assert (gg_truncate (fd, offset + 1));
  ck_assert_int_eq (gg_read_at (fd, bytes, sizeof bytes, offset + 1), 0);
  ck_assert_int_eq (gg_create_file (scratch_path ("большой 文件")), -1);
  ck_assert_int_eq (errno, EEXIST);
  ck_assert_int_eq (g_rename (scratch_path ("большой 文件"), scratch_path ("other")), 0);
  close (fd);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, the_handle_wakes_a_windows_wait,
           backslashes_in_a_pipeline_are_those_of_paths,
           files_are_binary_and_reach_past_four_gibibytes)
