#include "cli/sets.h"

static const char examples[] =
    "  gpugrab grab sim --seconds 3 --out picture.png\n"
    "  gpugrab grab gige:192.168.1.20 --set PixelFormat=BayerRG12p --frames 100 --out "
    "frame-%04d.tif\n"
    "  gpugrab grab sim --pipeline 'resize=640x640 output=chw16f' --seconds 10 --json\n"
    "  gpugrab grab sim --set ExposureTime=100 --frames 64 --average --out dark.npy\n"
    "  gpugrab grab sim:left sim:right --trigger-rate 10 --frames 20 --out pair-%02d.png\n"
    "  gpugrab grab replay:monday --fast --from 2s --to 3s --out {id}.jpg\n"
    "  gpugrab grab --setup setup.ini --seconds 10\n\n"
    "A camera is sim, sim:NAME, sim:FILE.png, gige:IPV4, usb:ID, gentl:FILE.cti[#ID],\n"
    "replay:FOLDER, or an id or serial number from `gpugrab list`. Without one, the only camera\n"
    "that answers is used.\n";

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
start_alone (Lane *lane, GError **error)
{
  gg_stream_set_policy (lane->record.stream, (GgPolicy) lane->session->policy);
  gg_stream_attach (lane->record.stream, NULL, on_frame, lane, NULL);
  quit_on_signals (lane->session->loop);
  return gg_stream_start (lane->record.stream, error);
}

int
command_grab (char ***arguments, GError **error)
{
  g_auto (Session) session = new_session ();
  g_auto (Sets) sets = {0};
  gboolean is_rig = FALSE;
  const GOptionEntry entries[] = {
      FLAG_OPTION ("average", &session.average,
                   "Save the mean of the frames, as a dark or flat frame"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[CAMERA...]", "Streams from cameras through a pipeline, and saves or counts the frames.",
      examples, entries);

  add_output_options (context, &session);
  add_session_options (context, &session);
  add_rig_options (context, &sets);
  if (!parse_options (context, arguments, 0, MAX_CAMERAS, error) ||
      !read_rig_options (&sets, &is_rig, error) ||
      !read_session_options (&session, session.average ? "samples" : NULL, error) ||
      !add_lanes (&session, *arguments + 1, g_strv_length (*arguments) - 1, error))
    return exit_status_for (*error);

  is_rig = is_rig || session.lanes->len > 1;
  if (!(is_rig ? prepare_sets (&sets, &session, error) && start_sets (&sets, error)
               : start_alone (get_lane (&session, 0), error)))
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
