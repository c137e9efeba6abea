#include "base/text.h"
#include "cli/sets.h"
#include "platform/console.h"

#include <math.h>
#include <unistd.h>

#define MAX_SECONDS 4e6
#define MAX_MIB 1e10

static const char examples[] =
    "  gpugrab record sim monday --seconds 10\n"
    "  gpugrab record gige:192.168.1.20 run-7 --set PixelFormat=BayerRG12p --frames 1000 --json\n"
    "  gpugrab record sim:left sim:right pair --trigger-rate 10 --compress\n"
    "  gpugrab record sim defects --before 5 --after 2\n"
    "  gpugrab record sim week --segment-seconds 600 --cap-mib 500000\n"
    "  gpugrab grab replay:monday --out frame-%04d.png\n";

typedef struct {
  char *before_text, *after_text, *memory_text, *segment_seconds_text, *segment_mib_text, *cap_text;
  gboolean compresses;

  double before, after;
  guint64 frame_limit, n_events;
  Session *session;
  Sets *sets;
  GgRecorder *recorder;
} Take;

static void
clear_take (Take *take)
{
  g_clear_pointer (&take->recorder, gg_recorder_free);
  g_free (take->before_text);
  g_free (take->after_text);
  g_free (take->memory_text);
  g_free (take->segment_seconds_text);
  g_free (take->segment_mib_text);
  g_free (take->cap_text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Take, clear_take)

static gboolean
waits_for_events (const Take *take)
{
  return take->before_text != NULL || take->after_text != NULL;
}

static gboolean
read_window_option (const char *name, const char *text, double *seconds, GError **error)
{
  return (text != NULL && gg_text_to_double (text, seconds) && *seconds == 0) ||
         read_number_option (name, text, MAX_SECONDS, seconds, error);
}

static guint64
to_bytes (double mib)
{
  return (guint64) ceil (mib * (1 << 20));
}

static gboolean
read_recorder_options (Take *take, GgRecorderOptions *options, GError **error)
{
  double segment_seconds = 0, segment_mib = 0, cap_mib = 0, memory_mib = 0;

  if (!read_window_option ("--before", take->before_text, &take->before, error) ||
      !read_window_option ("--after", take->after_text, &take->after, error) ||
      !read_number_option ("--memory-mib", take->memory_text, MAX_MIB, &memory_mib, error) ||
      !read_number_option ("--segment-seconds", take->segment_seconds_text, MAX_SECONDS,
                           &segment_seconds, error) ||
      !read_number_option ("--segment-mib", take->segment_mib_text, MAX_MIB, &segment_mib, error) ||
      !read_number_option ("--cap-mib", take->cap_text, MAX_MIB, &cap_mib, error))
    return FALSE;
  if ((waits_for_events (take) || memory_mib > 0) && take->before + take->after == 0)
    return gg_fail (error, GG_ERROR_INVALID, "An event needs --before or --after, above 0");
  gg_recorder_options_set_compression (options, take->compresses);
  gg_recorder_options_set_segments (options, (gint64) ceil (segment_seconds * 1e6),
                                    to_bytes (segment_mib), to_bytes (cap_mib));
  gg_recorder_options_set_events (options, (gint64) ceil (take->before * 1e6),
                                  (gint64) ceil (take->after * 1e6), to_bytes (memory_mib));
  return TRUE;
}

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  Lane *lane = data;

  if (lane->saver == NULL || lane->session->n_frames == 0 ||
      lane->record.run.n_frames < (guint64) lane->session->n_frames)
    take_frame (lane, frame, lane->record.run.n_frames);
}

static gboolean
on_event (gpointer data)
{
  Take *take = data;

  gg_recorder_save_event (take->recorder);
  clear_status ();
  say (waits_for_events (take) ? "Saving event %" G_GUINT64_FORMAT "\n"
                               : "Mark %" G_GUINT64_FORMAT "\n",
       ++take->n_events);
  return G_SOURCE_CONTINUE;
}

/* --out gets its frames after the recorder has. */
static gboolean
has_enough_frames (const Take *take)
{
  const Session *session = take->session;
  GgStream *stream = get_lane (session, 0)->record.stream;
  GgRig *rig = take->sets->rig;
  gboolean saves_all =
      session->out != NULL && session->policy == GG_POLICY_ORDERED && session->n_frames > 0;
  gboolean is_written =
      gg_recorder_get_counter (take->recorder, GG_RECORDER_WRITTEN) / session->lanes->len >=
      take->frame_limit;

  if (rig == NULL)
    return is_written && (!saves_all || gg_stream_get_counter (stream, GG_COUNTER_DELIVERED) >=
                                            take->frame_limit);
  /* Otherwise it is the last set's callback that ends the run. */
  if (saves_all && !take->sets->is_complete_only)
    return FALSE;
  return is_written || (session->n_frames > 0 && session->lanes->len > 1 &&
                        gg_rig_get_counter (rig, GG_RIG_COMPLETE_SETS) +
                                gg_rig_get_counter (rig, GG_RIG_INCOMPLETE_SETS) >=
                            take->frame_limit);
}

static gboolean
check_recorder (gpointer data)
{
  Take *take = data;
  g_autoptr (GError) failure = gg_recorder_dup_error (take->recorder);

  if (failure != NULL || (take->frame_limit > 0 && has_enough_frames (take)))
    g_main_loop_quit (take->session->loop);
  return G_SOURCE_CONTINUE;
}

static gboolean
start (Take *take, gboolean is_rig, const char *folder, const GgRecorderOptions *options,
       GError **error)
{
  Session *session = take->session;
  Lane *first = get_lane (session, 0);

  if (is_rig && !prepare_sets (take->sets, session, error))
    return FALSE;
  take->recorder =
      session->lanes->len > 1
          ? gg_recorder_new_for_rig (take->sets->rig, folder, options, error)
          : gg_recorder_new_with_options (first->record.source, folder, options, error);
  if (take->recorder == NULL)
    return FALSE;
  gg_recorder_set_frame_limit (take->recorder, take->frame_limit = (guint64) session->n_frames);
  /* Most frames then pass without being recorded. */
  if (waits_for_events (take))
    session->n_frames = 0;
  if (is_rig)
    return start_sets (take->sets, error);

  gg_stream_set_policy (first->record.stream, (GgPolicy) session->policy);
  gg_stream_attach (first->record.stream, NULL, on_frame, first, NULL);
  quit_on_signals (session->loop);
  return gg_stream_start (first->record.stream, error);
}

static void
report_recorder (const Take *take, const char *folder, JsonBuilder *json)
{
  static const char *const names[] = {"written", "lost", "bytes", "stored_bytes", "stored_plain"};
  g_autoptr (GError) failure = gg_recorder_dup_error (take->recorder);
  guint64 counts[G_N_ELEMENTS (names)];

  for (GgRecorderCounter i = 0; i < G_N_ELEMENTS (names); i++)
    counts[i] = gg_recorder_get_counter (take->recorder, i);

  g_autofree char *size = g_format_size (counts[GG_RECORDER_STORED_BYTES]);
  if (waits_for_events (take) && take->n_events == 0)
    say ("No event came, so there is no recording\n");
  else
    say ("Recorded %" G_GUINT64_FORMAT " frames (%s) in %s; %" G_GUINT64_FORMAT
         " lost to the disk%s\n",
         counts[GG_RECORDER_WRITTEN], size, folder, counts[GG_RECORDER_LOST],
         waits_for_events (take) ? " or to memory" : "");
  if (take->compresses && counts[GG_RECORDER_STORED_BYTES] > 0)
    say ("  Compressed %.2f to 1; %" G_GUINT64_FORMAT " frames were stored plain to keep up\n",
         (double) counts[GG_RECORDER_BYTES] / (double) counts[GG_RECORDER_STORED_BYTES],
         counts[GG_RECORDER_STORED_PLAIN]);
  if (counts[GG_RECORDER_LOST] > 0 && failure == NULL)
    say (
        waits_for_events (take)
            ? "  An event had more frames than fit into memory: raise --memory-mib, or shorten "
              "--before\n"
            : "  The disk was slower than the camera: use a faster one, or lower the frame rate\n");
  if (json == NULL)
    return;
  add_json_string (json_builder_begin_object (json_builder_set_member_name (json, "recording")),
                   "folder", folder);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    add_json_integer (json, names[i], (gint64) counts[i]);
  add_json_integer (json, "events", (gint64) take->n_events);
  json_builder_end_object (json);
}

static int
finish (Take *take, const char *folder, GError **error)
{
  Session *session = take->session;
  gboolean is_rig = take->sets->rig != NULL;

  if (is_rig)
    stop_sets (take->sets);
  else
    gg_stream_stop (get_lane (session, 0)->record.stream);
  if (gg_recorder_finish (take->recorder, session->failure == NULL ? &session->failure : NULL) &&
      gg_recorder_get_counter (take->recorder, GG_RECORDER_WRITTEN) == 0 &&
      session->failure == NULL && (!waits_for_events (take) || take->n_events > 0))
    gg_set_error (&session->failure, GG_ERROR_TIMEOUT, "No frame came, so there is no recording");

  g_autoptr (JsonBuilder) json = report_session (session);
  if (is_rig)
    report_sets (take->sets, json);
  report_recorder (take, folder, json);
  return end_session (session, json, error);
}

int
command_record (char ***arguments, GError **error)
{
  g_auto (Session) session = new_session ();
  g_auto (Sets) sets = {0};
  g_auto (Take) take = {.session = &session, .sets = &sets};
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  gboolean is_rig = FALSE;
  const GOptionEntry entries[] = {
      FLAG_OPTION ("compress", &take.compresses, "Compress each frame, without loss"),
      TEXT_OPTION ("before", &take.before_text, "Save only this long before each SIGUSR1", "S"),
      TEXT_OPTION ("after", &take.after_text, "And this long after it", "S"),
      TEXT_OPTION ("memory-mib", &take.memory_text,
                   "The most memory for that (default: a quarter of RAM)", "MIB"),
      TEXT_OPTION ("segment-seconds", &take.segment_seconds_text, "Begin new files after this long",
                   "S"),
      TEXT_OPTION ("segment-mib", &take.segment_mib_text, "Begin new files at this size", "MIB"),
      TEXT_OPTION ("cap-mib", &take.cap_text, "Remove the oldest segments to stay within this",
                   "MIB"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "CAMERA... FOLDER", "Writes the cameras' frames to a new folder as they were sent.", examples,
      entries);

  add_output_options (context, &session);
  add_session_options (context, &session);
  add_rig_options (context, &sets);
  if (!parse_options (context, arguments, 1, MAX_CAMERAS + 1, error) ||
      !((*arguments)[2] != NULL || session.setup.path != NULL ||
        gg_fail (error, GG_ERROR_INVALID, "An argument is missing; name a camera and a folder")))
    return EXIT_BAD_INPUT;

  guint n_cameras = g_strv_length (*arguments) - 2;
  const char *folder = (*arguments)[n_cameras + 1];
  /* Early, as the signal would otherwise end the process. The main loop runs only with a recorder.
   */
  gg_watch_user_signal (on_event, &take);
  /* A pipeline that nobody waits for must not keep buffers from the camera. */
  session.policy = session.out != NULL ? GG_POLICY_ORDERED : GG_POLICY_LATEST;
  if (!read_recorder_options (&take, options, error) || !read_rig_options (&sets, &is_rig, error) ||
      !read_session_options (
          &session, session.processing.pipelines == NULL && session.out == NULL ? "raw" : NULL,
          error) ||
      !add_lanes (&session, *arguments + 1, n_cameras, error) ||
      !start (&take, is_rig || session.lanes->len > 1, folder, options, error)) {
    if (take.recorder != NULL)
      gg_recorder_finish (take.recorder, NULL);
    return exit_status_for (*error);
  }
  if (waits_for_events (&take))
    say ("Waiting for events: `kill -USR1 %d` saves one\n", (int) getpid ());
  g_timeout_add (10, check_recorder, &take);
  run_session (&session);
  return finish (&take, folder, error);
}
