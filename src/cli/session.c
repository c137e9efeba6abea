#include "cli/session.h"

#include "base/names.h"
#include "platform/console.h"

#include <unistd.h>

#define MAX_SECONDS 4e6
#define STATUS_INTERVAL_MS 500

static void
free_lane (gpointer data)
{
  Lane *lane = data;

  g_clear_pointer (&lane->saver, saver_free);
  g_clear_pointer (&lane->record.last_frame, gg_frame_unref);
  g_clear_pointer (&lane->record.stream, gg_stream_unref);
  g_clear_pointer (&lane->record.source, gg_source_unref);
  g_free (lane->record.diagnosis);
  g_free (lane);
}

Session
new_session (void)
{
  return (Session){.loop = g_main_loop_new (NULL, FALSE),
                   .lanes = g_ptr_array_new_with_free_func (free_lane)};
}

void
clear_session (Session *session)
{
  clear_camera_options (&session->camera);
  clear_setup_options (&session->setup);
  clear_processing_options (&session->processing);
  g_free (session->frames_text);
  g_free (session->seconds_text);
  g_free (session->buffers_text);
  g_free (session->slots_text);
  g_free (session->receiver_text);
  g_free (session->out);
  g_free (session->policy_text);
  clear_range (&session->range);
  g_clear_pointer (&session->pipeline, gg_pipeline_unref);
  g_ptr_array_unref (session->lanes);
  g_main_loop_unref (session->loop);
}

void
add_output_options (GOptionContext *context, Session *session)
{
  const GOptionEntry entries[] = {
      TEXT_OPTION (
          "out", &session->out,
          "Save each frame (name with %04d, {id} or {time}) or the last one; - is standard output",
          "FILE"),
      TEXT_OPTION ("policy", &session->policy_text, "Every frame, or the newest", "ordered|latest"),
      {0}};
  g_option_context_add_main_entries (context, entries, NULL);
}

void
add_session_options (GOptionContext *context, Session *session)
{
  const GOptionEntry entries[] = {
      TEXT_OPTION ("frames", &session->frames_text,
                   "Stop after this many frames, or sets of frames", "N"),
      TEXT_OPTION ("seconds", &session->seconds_text, "Stop after this long; Ctrl-C stops too",
                   "S"),
      FLAG_OPTION ("json", &session->json, "Print the summary as JSON on standard output"),
      TEXT_OPTION ("buffer-count", &session->buffers_text, "How many buffers to receive into", "N"),
      TEXT_OPTION ("slot-count", &session->slots_text,
                   "How many frames can be on the GPU or waiting", "N"),
      TEXT_OPTION ("receiver", &session->receiver_text,
                   "direct takes less CPU and time, for GigE (default: aravis)", "aravis|direct"),
      FLAG_OPTION ("packet-ring", &session->packet_ring,
                   "For Aravis: less CPU for more latency; needs CAP_NET_RAW"),
      FLAG_OPTION ("no-reconnect", &session->no_reconnect, "Fail when a camera is lost"),
      FLAG_OPTION ("loop", &session->is_looped, "Play a replay: source again and again"),
      FLAG_OPTION ("fast", &session->is_fast, "Play a replay: source as fast as possible"),
      {0}};

  g_option_context_add_main_entries (context, entries, NULL);
  add_setup_options (context, &session->setup);
  add_range_options (context, &session->range);
  add_camera_options (context, &session->camera);
  add_processing_options (context, &session->processing);
}

gboolean
read_session_options (Session *session, const char *output, GError **error)
{
  if (!read_choice_option ("--policy", session->policy_text, gg_policy_names, &session->policy,
                           error) ||
      !read_range_options (&session->range, error) ||
      !read_integer_option ("--frames", session->frames_text, 1, G_MAXINT64, &session->n_frames,
                            error) ||
      !read_integer_option ("--buffer-count", session->buffers_text, 1, 4096, &session->n_buffers,
                            error) ||
      !read_integer_option ("--slot-count", session->slots_text, 1, 4096, &session->n_slots,
                            error) ||
      !read_number_option ("--seconds", session->seconds_text, MAX_SECONDS, &session->seconds,
                           error) ||
      !read_choice_option ("--receiver", session->receiver_text, gg_receiver_names,
                           &session->receiver, error) ||
      !apply_processing_options (&session->processing, NULL, error))
    return FALSE;
  if (session->packet_ring && session->receiver != GG_RECEIVER_ARAVIS)
    return gg_fail (error, GG_ERROR_INVALID, "--packet-ring is for --receiver aravis");
  if (session->json && is_standard_output (session->out))
    return gg_fail (error, GG_ERROR_INVALID, "--json and --out - cannot both have standard output");
  if (session->average && session->out == NULL)
    return gg_fail (error, GG_ERROR_INVALID, "--average needs --out, the file for the mean");
  session->pipeline = read_pipeline_options (&session->processing, "", output, error);
  return session->pipeline != NULL;
}

static void
give_up (Session *session, const GError *error)
{
  if (session->failure == NULL)
    session->failure = g_error_copy (error);
  g_main_loop_quit (session->loop);
}

void
take_frame (Lane *lane, GgFrame *frame, guint64 number)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  g_autoptr (GError) error = NULL;

  record_frame (&lane->record, frame,
                gg_image_get_statistics_channel_count (image) > 0 ||
                    gg_image_get_stage_count (image) > 0);
  if (lane->saver == NULL || saver_add (lane->saver, frame, number, &error))
    return;
  if (error->code == GG_ERROR_END_OF_STREAM)
    g_main_loop_quit (lane->session->loop);
  else
    give_up (lane->session, error);
}

/* In a rig the other cameras go on, and it is the rig that ends. */
static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer data)
{
  Lane *lane = data;
  Session *session = lane->session;
  const char *address = gg_source_get_address (lane->record.source);

  clear_status ();
  if (state == GG_STATE_FAILED && session->failure == NULL)
    session->failure = g_error_copy (error);
  if ((state == GG_STATE_FAILED || state == GG_STATE_ENDED) && session->lanes->len == 1)
    g_main_loop_quit (session->loop);
  else if (state == GG_STATE_FAILED)
    say ("%s has failed: %s\n", address, error->message);
  else if (state == GG_STATE_RECONNECTING)
    say ("%s. Waiting for it to come back.\n", error->message);
  else if (state == GG_STATE_RUNNING && lane->was_lost)
    say ("%s is back.\n", address);
  lane->was_lost = state == GG_STATE_RECONNECTING;
}

static gboolean
set_up_source (const Session *session, GgSource *source, GError **error)
{
  GgCamera *camera = gg_source_get_camera (source);
  GgReplay *replay = gg_source_get_replay (source);

  if (replay != NULL) {
    gg_replay_set_loop (replay, session->is_looped);
    gg_replay_set_paced (replay, !session->is_fast);
    return session->receiver_text == NULL ||
           gg_fail (error, GG_ERROR_INVALID, "--receiver is for a camera, not a replay");
  }
  if (session->is_looped || session->is_fast)
    return gg_fail (error, GG_ERROR_INVALID, "--loop and --fast are for a replay: source");
  gg_camera_set_packet_ring (camera, session->packet_ring);
  gg_camera_set_reconnect (camera, !session->no_reconnect);
  return session->receiver_text == NULL ||
         gg_camera_set_receiver (camera, (GgReceiver) session->receiver, error);
}

/* --pipeline changes the set-up's first one. A mean for a dark frame is of uncorrected samples. */
static gboolean
change_first_pipeline (const Session *session, guint index, GgStream *stream, GError **error)
{
  if (session->setup.setup == NULL || (session->processing.pipelines == NULL && !session->average))
    return TRUE;
  g_autoptr (GgPipeline) pipeline =
      session->average
          ? gg_pipeline_ref (session->pipeline)
          : read_pipeline_options (&session->processing,
                                   get_first_pipeline (&session->setup, index), NULL, error);
  return pipeline != NULL && gg_stream_set_pipeline (stream, NULL, pipeline, error);
}

static gboolean
add_lane (Session *session, GgSource *source, guint index, const NamedCamera *camera,
          GError **error)
{
  Lane *lane = g_new0 (Lane, 1);
  Record *record = &lane->record;

  lane->session = session;
  g_ptr_array_add (session->lanes, lane);
  record->source = gg_source_ref (source);
  record->stream = gg_stream_new (record->source, session->pipeline);
  gg_stream_set_buffer_count (record->stream, (guint) session->n_buffers);
  gg_stream_set_slot_count (record->stream, (guint) session->n_slots);
  gg_stream_attach_state (record->stream, NULL, on_state, lane, NULL);
  gg_stream_set_host_copy (record->stream, session->out != NULL);
  return apply_processing_options (&session->processing, record->stream, error) &&
         set_up_stream (&session->setup, index, &session->camera, record->stream, error) &&
         change_first_pipeline (session, index, record->stream, error) &&
         set_up_source (session, record->source, error) &&
         (session->out == NULL ||
          (lane->saver = saver_new (session->out, camera, session->average, error)) != NULL);
}

gboolean
add_lanes (Session *session, char *const *addresses, guint count, GError **error)
{
  g_autoptr (GArray) opened = new_open_sources ();
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) chosen = choose_cameras_or_only (&session->setup, addresses, count, error);

  if (chosen == NULL)
    return FALSE;
  for (guint i = 0; i < chosen->len; i++) {
    const ChosenCamera *choice = &g_array_index (chosen, ChosenCamera, i);

    if (!open_sources (choice->address, &session->range, opened, error))
      return FALSE;
    while (indices->len < opened->len)
      g_array_append_val (indices, choice->index);
  }

  g_auto (GStrv) names = name_cameras (opened);
  for (guint i = 0; i < opened->len; i++) {
    const OpenSource *open = &g_array_index (opened, OpenSource, i);
    NamedCamera camera = {chosen->len > 1       ? (int) i
                          : open->n_cameras > 1 ? (int) open->camera
                                                : -1,
                          names[i]};

    if (!add_lane (session, open->source, g_array_index (indices, guint, i), &camera, error))
      return FALSE;
  }
  return TRUE;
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
  Session *session = data;

  for (guint i = 0; i < session->lanes->len; i++)
    explain_first_loss (get_lane (session, i));
  if (gg_is_terminal (STDERR_FILENO))
    say_status (session->lanes);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_time_up (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

void
run_session (Session *session)
{
  say_backend (get_lane (session, 0)->record.stream);
  if (session->seconds > 0)
    g_timeout_add ((guint) (1000 * session->seconds), on_time_up, session->loop);
  g_timeout_add (STATUS_INTERVAL_MS, on_tick, session);
  g_main_loop_run (session->loop);
}

JsonBuilder *
report_session (Session *session)
{
  clear_status ();
  for (guint i = 0; i < session->lanes->len; i++) {
    Lane *lane = get_lane (session, i);
    lane->record.diagnosis = gg_stream_diagnose (lane->record.stream);
    say_summary (&lane->record);
    if (lane->saver != NULL)
      saver_finish (lane->saver, session->failure == NULL ? &session->failure : NULL);
  }
  return session->json ? begin_json_summary (session->lanes) : NULL;
}

int
end_session (Session *session, JsonBuilder *json, GError **error)
{
  for (guint i = 0; i < session->lanes->len; i++) {
    const Record *record = &get_lane (session, i)->record;
    if (record->diagnosis != NULL)
      say ("%s: %s\n", gg_source_get_address (record->source), record->diagnosis);
  }
  if (json != NULL)
    print_json (json_builder_end_object (json));
  *error = session->failure;
  return *error == NULL                       ? EXIT_DONE
         : (*error)->code == GG_ERROR_INVALID ? EXIT_BAD_INPUT
                                              : EXIT_FAILED;
}
