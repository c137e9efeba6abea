/* The part of the contract that runs on a main context. */
#include "support/streams.h"

typedef struct {
  Line line;
  GThread *thread;
  guint64 n_frames;
  GString *states;
  gboolean unrefs, is_destroyed;
} Seen;

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer data)
{
  Seen *seen = data;

  ck_assert_ptr_eq (g_thread_self (), seen->thread);
  ck_assert (seen->states == NULL || g_str_has_suffix (seen->states->str, "12"));
  require_counter (host_pixels (frame), LINE_BYTES, ++seen->n_frames);
  if (seen->n_frames == 20 && seen->unrefs)
    g_clear_pointer (&seen->line.stream, gg_stream_unref);
  else if (seen->n_frames == 20)
    gg_stream_stop (stream);
  require_counter (host_pixels (frame), LINE_BYTES, seen->n_frames);
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer data)
{
  g_string_append_printf (data, "%d%s", state, error != NULL ? "!" : "");
}

static void
on_destroy (gpointer data)
{
  ((Seen *) data)->is_destroyed = TRUE;
}

START_TEST (stops_from_a_callback_on_its_own_context)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GString) states = g_string_new (NULL);
  Seen seen = {.line = new_line (""), .thread = g_thread_self (), .states = states};

  gg_stream_attach (seen.line.stream, context, on_frame, &seen, on_destroy);
  gg_stream_attach_state (seen.line.stream, context, on_state, states, NULL);
  start_line (&seen.line);
  produce_frames (&seen.line, 1000);
  ck_assert (!g_main_context_pending (NULL));
  while (states->len < 4)
    g_main_context_iteration (context, TRUE);
  while (g_main_context_iteration (context, FALSE))
    ;

  ck_assert_str_eq (states->str, "1240");
  ck_assert_uint_eq (seen.n_frames, 20);
  ck_assert (!seen.is_destroyed);
  clear_line (&seen.line);
  ck_assert (seen.is_destroyed);
}
END_TEST

START_TEST (drops_the_last_reference_in_a_callback)
{
  Seen seen = {.line = new_line (""), .thread = g_thread_self (), .unrefs = TRUE};

  gg_stream_attach (seen.line.stream, NULL, on_frame, &seen, on_destroy);
  start_line (&seen.line);
  produce_frames (&seen.line, 1000);
  EVENTUALLY (seen.is_destroyed);
  clear_line (&seen.line);
  ck_assert_uint_eq (seen.n_frames, 20);
}
END_TEST

static void
keep_result (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

START_TEST (reports_a_failed_start_both_ways)
{
  g_auto (Line) line = new_line ("demosaic=best");
  g_autoptr (GString) states = g_string_new (NULL);
  g_autoptr (GAsyncResult) result = NULL;

  gg_stream_attach_state (line.stream, NULL, on_state, states, NULL);
  gg_stream_start_async (line.stream, NULL, keep_result, &result);
  EVENTUALLY (result != NULL && g_str_equal (states->str, "15!"));
  FAILS (gg_stream_start_finish (result, &test_error), GG_ERROR_INVALID, "not a Bayer format");
  test_error = gg_stream_dup_error (line.stream);
  ck_assert (take_error (GG_ERROR_INVALID, "not a Bayer format"));
}
END_TEST

START_TEST (survives_a_stop_or_unref_during_the_start)
{
  for (gulong round = 0; round < 40; round++) {
    g_auto (Line) line = new_line ("");
    g_autoptr (GAsyncResult) result = NULL;

    gg_stream_start_async (line.stream, NULL, keep_result, &result);
    g_usleep (round * 20);
    if (round % 2 == 0)
      gg_stream_stop (line.stream);
    else
      g_clear_pointer (&line.stream, gg_stream_unref);
    EVENTUALLY (result != NULL);
    ck_assert (gg_stream_start_finish (result, &test_error) ||
               take_error (GG_ERROR_NOT_RUNNING, "starting"));
    EVENTUALLY (line.stream == NULL || gg_stream_get_state (line.stream) == GG_STATE_IDLE);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, stops_from_a_callback_on_its_own_context,
           drops_the_last_reference_in_a_callback, reports_a_failed_start_both_ways,
           survives_a_stop_or_unref_during_the_start)
