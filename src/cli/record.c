#include "cli/session.h"

static const char examples[] =
    "  gpugrab record sim monday --seconds 10\n"
    "  gpugrab record gige:192.168.1.20 run-7 --set PixelFormat=BayerRG12p --frames 1000 --json\n"
    "  gpugrab grab replay:monday --out frame-%04d.png\n";

typedef struct {
  Lane *lane;
  GgRecorder *recorder;
} Take;

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer lane)
{
  take_frame (lane, frame, 0);
}

static gboolean
check_recorder (gpointer data)
{
  Take *take = data;
  Session *session = take->lane->session;
  g_autoptr (GError) failure = gg_recorder_dup_error (take->recorder);

  if (failure != NULL ||
      (session->n_frames > 0 && gg_recorder_get_counter (take->recorder, GG_RECORDER_WRITTEN) ==
                                    (guint64) session->n_frames))
    g_main_loop_quit (session->loop);
  return G_SOURCE_CONTINUE;
}

static void
report_recorder (GgRecorder *recorder, const char *folder, JsonBuilder *json)
{
  guint64 n_written = gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN);
  guint64 n_lost = gg_recorder_get_counter (recorder, GG_RECORDER_LOST);
  guint64 n_bytes = gg_recorder_get_counter (recorder, GG_RECORDER_BYTES);
  g_autoptr (GError) failure = gg_recorder_dup_error (recorder);
  g_autofree char *size = g_format_size (n_bytes);

  say ("Recorded %" G_GUINT64_FORMAT " frames (%s) in %s; %" G_GUINT64_FORMAT " lost to the disk\n",
       n_written, size, folder, n_lost);
  if (n_lost > 0 && failure == NULL)
    say ("  The disk was slower than the camera: use a faster one, or lower the frame rate\n");
  if (json == NULL)
    return;
  add_json_string (json_builder_begin_object (json_builder_set_member_name (json, "recording")),
                   "folder", folder);
  add_json_integer (json, "written", (gint64) n_written);
  add_json_integer (json, "lost", (gint64) n_lost);
  add_json_integer (json, "bytes", (gint64) n_bytes);
  json_builder_end_object (json);
}

int
command_record (char ***arguments, GError **error)
{
  g_auto (Session) session = new_session ();
  g_autoptr (GOptionContext) context = new_option_context (
      "CAMERA FOLDER", "Writes a camera's frames to a new folder as they were sent.", examples,
      (GOptionEntry[]){{0}});
  g_autoptr (GgRecorder) recorder = NULL;
  Lane *lane = NULL;

  add_session_options (context, &session);
  if (!parse_options (context, arguments, 2, 2, error) ||
      !read_session_options (&session, session.processing.pipeline == NULL ? "raw" : NULL, error) ||
      (lane = add_lane (&session, (*arguments)[1], error)) == NULL ||
      (recorder = gg_recorder_new (lane->record.source, (*arguments)[2], error)) == NULL)
    return exit_status_for (*error);

  gg_recorder_set_frame_limit (recorder, (guint64) session.n_frames);
  /* However slow the pipeline, it must not keep buffers from the camera. */
  gg_stream_set_policy (lane->record.stream, GG_POLICY_LATEST);
  gg_stream_attach (lane->record.stream, NULL, on_frame, lane, NULL);
  quit_on_signals (session.loop);
  if (!gg_stream_start (lane->record.stream, error))
    return exit_status_for (*error);

  Take take = {lane, recorder};
  g_timeout_add (10, check_recorder, &take);
  run_session (&session);
  gg_stream_stop (lane->record.stream);
  if (gg_recorder_finish (recorder, session.failure == NULL ? &session.failure : NULL) &&
      gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == 0 && session.failure == NULL)
    gg_set_error (&session.failure, GG_ERROR_TIMEOUT, "No frame came, so there is no recording");

  g_autoptr (JsonBuilder) json = report_session (&session);
  report_recorder (recorder, (*arguments)[2], json);
  return end_session (&session, json, error);
}
