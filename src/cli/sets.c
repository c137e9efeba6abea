#include "cli/sets.h"

#include <math.h>

/* One more than GgMatch has: GG_MATCH_TIMESTAMP, after switching PTP on. */
#define MATCH_PTP 3
#define PTP_PATIENCE_US (60 * G_TIME_SPAN_SECOND)

static const char *const match_names[] = {"trigger", "host-time", "timestamp", "ptp", NULL};

void
clear_sets (Sets *sets)
{
  g_clear_pointer (&sets->rig, gg_rig_unref);
  g_free (sets->match_text);
  g_free (sets->tolerance_text);
  g_free (sets->trigger_rate_text);
  g_free (sets->action_address);
  g_free (sets->action_lead_text);
}

void
add_rig_options (GOptionContext *context, Sets *sets)
{
  const GOptionEntry entries[] = {
      TEXT_OPTION ("match", &sets->match_text, "How several cameras' frames form sets",
                   "trigger|host-time|timestamp|ptp"),
      TEXT_OPTION ("tolerance-ms", &sets->tolerance_text, "How far apart a set's exposures may be",
                   "MS"),
      TEXT_OPTION ("trigger-rate", &sets->trigger_rate_text, "Trigger all cameras by software",
                   "HZ"),
      FLAG_OPTION ("action", &sets->uses_actions, "Send those triggers as GigE action commands"),
      TEXT_OPTION ("action-address", &sets->action_address,
                   "Send them there, and not to each camera", "IPV4"),
      TEXT_OPTION ("action-lead-ms", &sets->action_lead_text,
                   "Schedule them this far ahead, by PTP", "MS"),
      FLAG_OPTION ("complete-only", &sets->is_complete_only, "Drop sets that lack a frame"),
      {0}};
  g_option_context_add_main_entries (context, entries, NULL);
}

gboolean
read_rig_options (Sets *sets, gboolean *is_wanted, GError **error)
{
  *is_wanted = sets->match_text != NULL || sets->trigger_rate_text != NULL;
  sets->uses_actions |= sets->action_address != NULL || sets->action_lead_text != NULL;
  if (sets->uses_actions && sets->trigger_rate_text == NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Action commands need --trigger-rate, which says how often");
  return read_number_option ("--action-lead-ms", sets->action_lead_text, 6e4, &sets->action_lead_ms,
                             error) &&
         read_choice_option ("--match", sets->match_text, match_names, &sets->match, error) &&
         read_number_option ("--tolerance-ms", sets->tolerance_text, 1e6, &sets->tolerance_ms,
                             error) &&
         read_number_option ("--trigger-rate", sets->trigger_rate_text, 1e5, &sets->trigger_rate,
                             error);
}

static void
on_set (GgRig *rig, GgFrameSet *set, gpointer data)
{
  Session *session = data;
  guint64 n_delivered = gg_rig_get_counter (rig, GG_RIG_DELIVERED_SETS);

  for (guint i = 0; i < gg_frame_set_get_count (set); i++)
    if (gg_frame_set_get_frame (set, i) != NULL)
      take_frame (get_lane (session, i), gg_frame_set_get_frame (set, i), n_delivered - 1);
  if (n_delivered == (guint64) session->n_frames) {
    gg_rig_stop (rig);
    g_main_loop_quit (session->loop);
  }
}

static gboolean
quit_at_the_end (gpointer data)
{
  Sets *sets = data;

  if (gg_rig_get_state (sets->rig) != GG_STATE_RUNNING)
    g_main_loop_quit (sets->session->loop);
  return G_SOURCE_CONTINUE;
}

/* A trigger that fails leaves an empty set, which the summary shows. */
static gpointer
fire_triggers (gpointer data)
{
  Sets *sets = data;
  double due_us = (double) g_get_monotonic_time (), now_us = 0;

  do {
    gg_rig_trigger (sets->rig, NULL);
    now_us = (double) g_get_monotonic_time ();
    due_us = MAX (due_us + 1e6 / sets->trigger_rate, now_us);
  } while (g_async_queue_timeout_pop (sets->stop_triggering,
                                      (guint64) MIN (due_us - now_us, 1e12)) == NULL);
  return NULL;
}

static GgCamera *
get_camera (const Sets *sets, guint index)
{
  return gg_source_get_camera (get_lane (sets->session, index)->record.source);
}

/* --trigger Software may have asked for a burst, which must stay. */
static gboolean
set_up_software_trigger (const Sets *sets, GgCamera *camera, GError **error)
{
  const char *chosen = sets->session->camera.trigger;

  if (camera == NULL)
    return gg_fail (error, GG_ERROR_INVALID, "--trigger-rate needs cameras, not replays");
  if (chosen != NULL && (sets->uses_actions || g_ascii_strcasecmp (chosen, "Software") != 0))
    return gg_fail (error, GG_ERROR_INVALID, "--trigger %s does not go with --trigger-rate%s",
                    chosen, sets->uses_actions ? " and action commands" : "");
  return chosen != NULL || sets->uses_actions ||
         gg_camera_set_trigger_source (camera, "Software", error);
}

static gboolean
set_up_cameras (Sets *sets, GError **error)
{
  for (guint i = 0; sets->trigger_rate > 0 && i < sets->session->lanes->len; i++)
    if (!set_up_software_trigger (sets, get_camera (sets, i), error))
      return FALSE;
  if (sets->match == MATCH_PTP || sets->action_lead_ms > 0) {
    say ("Waiting for the cameras to share a clock\n");
    if (!gg_rig_synchronise (sets->rig, PTP_PATIENCE_US, error))
      return FALSE;
  }
  if (sets->match != MATCH_PTP)
    gg_rig_set_match (sets->rig, (GgMatch) sets->match);
  return !sets->uses_actions ||
         gg_rig_use_actions (sets->rig, sets->action_address,
                             (gint64) ceil (sets->action_lead_ms * 1e3), error);
}

gboolean
prepare_sets (Sets *sets, Session *session, GError **error)
{
  g_autofree GgStream **streams = g_new (GgStream *, session->lanes->len);

  for (guint i = 0; i < session->lanes->len; i++)
    streams[i] = get_lane (session, i)->record.stream;
  sets->session = session;
  if ((sets->rig = gg_rig_new (streams, session->lanes->len, error)) == NULL)
    return FALSE;
  gg_rig_set_policy (sets->rig, (GgPolicy) session->policy);
  gg_rig_set_tolerance_us (sets->rig, (gint64) ceil (sets->tolerance_ms * 1e3));
  gg_rig_set_complete_only (sets->rig, sets->is_complete_only);
  gg_rig_attach (sets->rig, NULL, on_set, session, NULL);
  return set_up_cameras (sets, error);
}

gboolean
start_sets (Sets *sets, GError **error)
{
  quit_on_signals (sets->session->loop);
  if (!gg_rig_start (sets->rig, error))
    return FALSE;
  g_timeout_add (50, quit_at_the_end, sets);
  if (sets->trigger_rate > 0) {
    sets->stop_triggering = g_async_queue_new ();
    sets->triggerer = g_thread_new ("triggers", fire_triggers, sets);
  }
  return TRUE;
}

void
stop_sets (Sets *sets)
{
  gg_rig_stop (sets->rig);
  if (sets->triggerer == NULL)
    return;
  g_async_queue_push (sets->stop_triggering, sets);
  g_thread_join (sets->triggerer);
  g_async_queue_unref (sets->stop_triggering);
}

static void
report_clock (const Sets *sets, guint index, JsonBuilder *json)
{
  const char *address = gg_source_get_address (get_lane (sets->session, index)->record.source);
  g_autofree char *ptp =
      sets->match == MATCH_PTP ? gg_camera_dup_ptp_state (get_camera (sets, index), NULL) : NULL;
  gint64 offset_ns = 0;
  double drift_ppm = 0;

  if (!gg_rig_get_clock (sets->rig, index, &offset_ns, &drift_ppm))
    return;
  say ("  The clock of %s is %+.6f s from the host's, and gains %+.1f ppm%s%s\n", address,
       (double) offset_ns / 1e9, drift_ppm, ptp != NULL ? "; PTP: " : "", ptp != NULL ? ptp : "");
  if (json == NULL)
    return;
  add_json_string (json_builder_begin_object (json), "camera", address);
  add_json_integer (json, "offset_ns", offset_ns);
  add_json_number (json, "drift_ppm", drift_ppm);
  add_json_string (json, "ptp", ptp);
  json_builder_end_object (json);
}

void
report_sets (const Sets *sets, JsonBuilder *json)
{
  static const char *const names[] = {"complete", "incomplete", "delivered", "late_frames"};
  guint64 counts[G_N_ELEMENTS (names)];

  for (GgRigCounter i = 0; i < G_N_ELEMENTS (names); i++)
    counts[i] = gg_rig_get_counter (sets->rig, i);
  say ("Sets: %" G_GUINT64_FORMAT " complete, %" G_GUINT64_FORMAT " incomplete, %" G_GUINT64_FORMAT
       " delivered; %" G_GUINT64_FORMAT " frames were too late for theirs\n",
       counts[0], counts[1], counts[2], counts[3]);
  if (counts[GG_RIG_INCOMPLETE_SETS] > MAX (counts[GG_RIG_COMPLETE_SETS], 4))
    say ("  The cameras seem not to expose together: give them one trigger, use --trigger-rate, or "
         "raise --tolerance-ms\n");

  if (json != NULL) {
    json_builder_begin_object (json_builder_set_member_name (json, "sets"));
    for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
      add_json_integer (json, names[i], (gint64) counts[i]);
    json_builder_begin_array (
        json_builder_set_member_name (json_builder_end_object (json), "clocks"));
  }
  for (guint i = 0; i < sets->session->lanes->len; i++)
    report_clock (sets, i, json);
  if (json != NULL)
    json_builder_end_array (json);
}
