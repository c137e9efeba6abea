#include "base/names.h"
#include "cli/sets.h"

#define MAX_CAMERAS 64

static const char examples[] =
    "  gpugrab grab sim --seconds 3 --out picture.png\n"
    "  gpugrab grab gige:192.168.1.20 --set PixelFormat=BayerRG12p --frames 100 --out "
    "frame-%04d.tif\n"
    "  gpugrab grab sim --pipeline 'resize=640x640 output=chw16f' --seconds 10 --json\n"
    "  gpugrab grab sim --set ExposureTime=100 --frames 64 --average --out dark.npy\n"
    "  gpugrab grab sim:left sim:right --trigger-rate 10 --frames 20 --out pair-%02d.png\n"
    "  gpugrab grab replay:monday --fast --out frame-%04d.png\n\n"
    "A camera is sim, sim:NAME, sim:FILE.png, gige:IPV4, usb:ID, replay:FOLDER, or an id or "
    "serial\n"
    "number from `gpugrab list`. Without one, the only camera that answers is used.\n";

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer data)
{
  Lane *lane = data;

  take_frame (lane, frame, lane->record.run.n_frames);
  if (lane->record.run.n_frames == (guint64) lane->session->n_frames) {
    gg_stream_stop (stream);
    g_main_loop_quit (lane->session->loop);
  }
}

static gboolean
add_lanes (Session *session, char **addresses, const char *out, gboolean average, GError **error)
{
  g_autofree char *only = addresses[0] == NULL ? find_only_camera (error) : NULL;
  guint count = MAX (g_strv_length (addresses), 1);

  if (addresses[0] == NULL && only == NULL)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    Lane *lane = add_lane (session, only != NULL ? only : addresses[i], error);
    if (lane == NULL || (out != NULL && (lane->saver = saver_new (out, count > 1 ? (int) i : -1,
                                                                  average, error)) == NULL))
      return FALSE;
    gg_stream_set_host_copy (lane->record.stream, out != NULL);
  }
  return TRUE;
}

static gboolean
start_alone (Lane *lane, GgPolicy policy, GError **error)
{
  gg_stream_set_policy (lane->record.stream, policy);
  gg_stream_attach (lane->record.stream, NULL, on_frame, lane, NULL);
  quit_on_signals (lane->session->loop);
  return gg_stream_start (lane->record.stream, error);
}

int
command_grab (char ***arguments, GError **error)
{
  g_auto (Session) session = new_session ();
  g_auto (Sets) sets = {0};
  g_autofree char *out = NULL, *policy_text = NULL;
  gboolean average = FALSE, is_rig = FALSE;
  int policy = GG_POLICY_ORDERED;
  const GOptionEntry entries[] = {
      TEXT_OPTION ("out", &out, "Save each frame (name with %04d) or the last one", "FILE"),
      FLAG_OPTION ("average", &average, "Save the mean of the frames, as a dark or flat frame"),
      TEXT_OPTION ("policy", &policy_text, "Every frame, or the newest", "ordered|latest"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[CAMERA...]", "Streams from cameras through a pipeline, and saves or counts the frames.",
      examples, entries);

  add_session_options (context, &session);
  add_rig_options (context, &sets);
  if (!parse_options (context, arguments, 0, MAX_CAMERAS, error) ||
      !read_choice_option ("--policy", policy_text, gg_policy_names, &policy, error) ||
      !(!average || out != NULL ||
        gg_fail (error, GG_ERROR_INVALID, "--average needs --out, the file for the mean")) ||
      !read_rig_options (&sets, &is_rig, error) ||
      !read_session_options (&session, average ? "samples" : NULL, error) ||
      !add_lanes (&session, *arguments + 1, out, average, error))
    return exit_status_for (*error);

  is_rig = is_rig || session.lanes->len > 1;
  if (!(is_rig ? start_sets (&sets, &session, (GgPolicy) policy, error)
               : start_alone (get_lane (&session, 0), (GgPolicy) policy, error)))
    return exit_status_for (*error);
  run_session (&session);
  if (is_rig)
    stop_sets (&sets);
  else
    gg_stream_stop (get_lane (&session, 0)->record.stream);

  g_autoptr (JsonBuilder) json = report_session (&session);
  if (is_rig)
    report_sets (&sets, json);
  return end_session (&session, json, error);
}
