#include "base/names.h"
#include "base/text.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/saver.h"

#include <unistd.h>

#define MAX_CAMERAS 256
#define MAX_SECONDS 4e6
#define STATUS_INTERVAL_MS 500

static const char examples[] =
    "  gpugrab grab sim --seconds 3 --out picture.png\n"
    "  gpugrab grab gige:192.168.1.20 --set PixelFormat=BayerRG12p --frames 100 --out "
    "frame-%04d.tif\n"
    "  gpugrab grab sim --pipeline 'resize=640x640 output=chw16f' --seconds 10 --json\n"
    "  gpugrab grab sim --set ExposureTime=100 --frames 64 --average --out dark.npy\n\n"
    "A camera is sim, sim:NAME, sim:FILE.png, gige:IPV4, usb:ID, or an id or serial number from\n"
    "`gpugrab list`. Without one, the only camera that answers is used.\n";

typedef struct {
  CameraOptions camera;
  ProcessingOptions processing;
  char *policy_text, *frames_text, *seconds_text, *buffers_text, *out;
  gboolean json, average, packet_ring, no_reconnect;

  int policy;
  gint64 n_frames, n_buffers;
  double seconds;
  GgPipeline *pipeline;

  GMainLoop *loop;
  GPtrArray *lanes;
  guint n_unfinished;
  GError *failure;
} Grab;

/* One camera's part in it. */
typedef struct {
  Record record;
  Grab *grab;
  Saver *saver;
  gboolean was_lost, has_explained;
} Lane;

static void
free_lane (gpointer data)
{
  Lane *lane = data;

  g_clear_pointer (&lane->saver, saver_free);
  g_clear_pointer (&lane->record.last_frame, gg_frame_unref);
  g_clear_pointer (&lane->record.stream, gg_stream_unref);
  g_clear_pointer (&lane->record.source, gg_source_unref);
  g_free (lane);
}

static void
clear_grab (Grab *grab)
{
  clear_camera_options (&grab->camera);
  clear_processing_options (&grab->processing);
  g_free (grab->policy_text);
  g_free (grab->frames_text);
  g_free (grab->seconds_text);
  g_free (grab->buffers_text);
  g_free (grab->out);
  g_clear_pointer (&grab->pipeline, gg_pipeline_unref);
  g_ptr_array_unref (grab->lanes);
  g_main_loop_unref (grab->loop);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Grab, clear_grab)

static void
give_up (Grab *grab, const GError *error)
{
  if (grab->failure == NULL)
    grab->failure = g_error_copy (error);
  g_main_loop_quit (grab->loop);
}

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer data)
{
  Lane *lane = data;
  Grab *grab = lane->grab;
  g_autoptr (GError) error = NULL;

  record_frame (&lane->record, frame, gg_pipeline_has_key (grab->pipeline, "stats"));
  if (lane->saver != NULL && !saver_add (lane->saver, frame, &error))
    give_up (grab, error);
  if (lane->record.run.n_frames == (guint64) grab->n_frames) {
    gg_stream_stop (stream);
    if (--grab->n_unfinished == 0)
      g_main_loop_quit (grab->loop);
  }
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer data)
{
  Lane *lane = data;

  clear_status ();
  if (state == GG_STATE_FAILED)
    give_up (lane->grab, error);
  else if (state == GG_STATE_RECONNECTING)
    say ("%s. Waiting for it to come back.\n", error->message);
  else if (state == GG_STATE_RUNNING && lane->was_lost)
    say ("%s is back.\n", gg_source_get_address (lane->record.source));
  lane->was_lost = state == GG_STATE_RECONNECTING;
}

/* A run that waits for --frames would otherwise just seem to hang. */
static void
explain_first_loss (Lane *lane)
{
  g_autofree char *reason = gg_stream_dup_incomplete_reason (lane->record.stream);

  if (reason == NULL || lane->has_explained ||
      gg_stream_get_counter (lane->record.stream, GG_COUNTER_INCOMPLETE) == 0)
    return;
  lane->has_explained = TRUE;
  clear_status ();
  say ("%s has incomplete frames: %s\n", gg_source_get_address (lane->record.source), reason);
}

static gboolean
on_tick (gpointer data)
{
  Grab *grab = data;

  for (guint i = 0; i < grab->lanes->len; i++)
    explain_first_loss (grab->lanes->pdata[i]);
  if (isatty (STDERR_FILENO))
    say_status (grab->lanes);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_time_up (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

static gboolean
read_pipeline (Grab *grab, GError **error)
{
  const char *text = grab->processing.pipeline != NULL ? grab->processing.pipeline : "";

  grab->pipeline = gg_pipeline_parse (text, error);
  if (grab->pipeline != NULL && grab->average && !gg_pipeline_has_key (grab->pipeline, "output")) {
    g_autofree char *in_counts = g_strconcat ("output=samples ", text, NULL);
    gg_pipeline_unref (grab->pipeline);
    grab->pipeline = gg_pipeline_parse (in_counts, error);
  }
  return grab->pipeline != NULL;
}

static gboolean
read_options (Grab *grab, char ***arguments, GError **error)
{
  const GOptionEntry entries[] = {
      TEXT_OPTION ("frames", &grab->frames_text, "Stop after delivering this many frames", "N"),
      TEXT_OPTION ("seconds", &grab->seconds_text, "Stop after this long; Ctrl-C stops too", "S"),
      TEXT_OPTION ("out", &grab->out, "Save each frame (name with %04d) or the last one", "FILE"),
      FLAG_OPTION ("average", &grab->average,
                   "Save the mean of the frames, as a dark or flat frame"),
      FLAG_OPTION ("json", &grab->json, "Print the summary as JSON on standard output"),
      TEXT_OPTION ("policy", &grab->policy_text, "Every frame, or the newest", "ordered|latest"),
      TEXT_OPTION ("buffers", &grab->buffers_text, "How many buffers to receive into", "N"),
      FLAG_OPTION ("packet-ring", &grab->packet_ring,
                   "Less CPU for more latency; needs CAP_NET_RAW"),
      FLAG_OPTION ("no-reconnect", &grab->no_reconnect, "Fail when a camera is lost"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "[CAMERA...]", "Streams from cameras through a pipeline, and saves or counts the frames.",
      examples, entries);

  add_camera_options (context, &grab->camera);
  add_processing_options (context, &grab->processing);
  if (!parse_options (context, arguments, 0, MAX_CAMERAS, error) ||
      !read_choice_option ("--policy", grab->policy_text, gg_policy_names, &grab->policy, error) ||
      !read_integer_option ("--frames", grab->frames_text, 1, G_MAXINT64, &grab->n_frames, error) ||
      !read_integer_option ("--buffers", grab->buffers_text, 1, 4096, &grab->n_buffers, error) ||
      !apply_processing_options (&grab->processing, NULL, error))
    return FALSE;
  if (grab->seconds_text != NULL && (!gg_text_to_double (grab->seconds_text, &grab->seconds) ||
                                     grab->seconds <= 0 || grab->seconds > MAX_SECONDS))
    return gg_fail (error, GG_ERROR_INVALID,
                    "--seconds takes a number above 0 and up to %.0f, not \"%s\"", MAX_SECONDS,
                    grab->seconds_text);
  if (grab->average && grab->out == NULL)
    return gg_fail (error, GG_ERROR_INVALID, "--average needs --out, the file for the mean");
  return read_pipeline (grab, error);
}

/* `place` is the camera's among several, or -1. */
static gboolean
add_lane (Grab *grab, const char *address, int place, GError **error)
{
  Lane *lane = g_new0 (Lane, 1);
  Record *record = &lane->record;

  lane->grab = grab;
  g_ptr_array_add (grab->lanes, lane);
  if (grab->out != NULL &&
      (lane->saver = saver_new (grab->out, place, grab->average, error)) == NULL)
    return FALSE;
  if ((record->source = gg_source_open (address, error)) == NULL)
    return FALSE;

  GgCamera *camera = gg_source_get_camera (record->source);
  gg_camera_set_packet_ring (camera, grab->packet_ring);
  gg_camera_set_reconnect (camera, !grab->no_reconnect);
  record->stream = gg_stream_new (record->source, grab->pipeline);
  gg_stream_set_policy (record->stream, (GgPolicy) grab->policy);
  gg_stream_set_buffer_count (record->stream, (guint) grab->n_buffers);
  gg_stream_set_host_copy (record->stream, grab->out != NULL);
  gg_stream_attach (record->stream, NULL, on_frame, lane, NULL);
  gg_stream_attach_state (record->stream, NULL, on_state, lane, NULL);
  return apply_processing_options (&grab->processing, record->stream, error) &&
         apply_camera_options (&grab->camera, camera, error);
}

static gboolean
add_only_camera (Grab *grab, GError **error)
{
  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  guint count = gg_camera_list_get_count (list);

  if (count == 0)
    return gg_fail (error, GG_ERROR_NOT_FOUND,
                    "No camera was found; name one as gige:IPV4, or try `gpugrab grab sim`");
  if (count > 1)
    return gg_fail (error, GG_ERROR_INVALID, "%u cameras were found; name one from `gpugrab list`",
                    count);
  return add_lane (grab, gg_camera_list_get_info (list, 0, GG_CAMERA_INFO_ADDRESS), -1, error);
}

static gboolean
start (Grab *grab, char **addresses, GError **error)
{
  guint count = g_strv_length (addresses);

  if (count == 0 && !add_only_camera (grab, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!add_lane (grab, addresses[i], count > 1 ? (int) i : -1, error))
      return FALSE;

  quit_on_signals (grab->loop);
  for (guint i = 0; i < grab->lanes->len; i++)
    if (!gg_stream_start (((Record *) grab->lanes->pdata[i])->stream, error))
      return FALSE;
  grab->n_unfinished = grab->lanes->len;
  return TRUE;
}

static void
finish (Grab *grab)
{
  for (guint i = 0; i < grab->lanes->len; i++)
    gg_stream_stop (((Record *) grab->lanes->pdata[i])->stream);
  clear_status ();
  for (guint i = 0; i < grab->lanes->len; i++) {
    Lane *lane = grab->lanes->pdata[i];
    say_summary (&lane->record);
    if (lane->saver != NULL)
      saver_finish (lane->saver, grab->failure == NULL ? &grab->failure : NULL);
  }
  if (grab->json)
    print_json_summary (grab->lanes);
}

int
command_grab (char ***arguments, GError **error)
{
  g_auto (Grab) grab = {.loop = g_main_loop_new (NULL, FALSE),
                        .lanes = g_ptr_array_new_with_free_func (free_lane)};

  if (!read_options (&grab, arguments, error) || !start (&grab, *arguments + 1, error))
    return exit_status_for (*error);

  say_backend (((Record *) grab.lanes->pdata[0])->stream);
  if (grab.seconds > 0)
    g_timeout_add ((guint) (1000 * grab.seconds), on_time_up, grab.loop);
  g_timeout_add (STATUS_INTERVAL_MS, on_tick, &grab);
  g_main_loop_run (grab.loop);
  finish (&grab);

  *error = grab.failure;
  return *error == NULL                       ? EXIT_DONE
         : (*error)->code == GG_ERROR_INVALID ? EXIT_BAD_INPUT
                                              : EXIT_FAILED;
}
