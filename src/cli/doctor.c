#include "cli/session.h"

#include <stdio.h>

static const char examples[] =
    "  gpugrab doctor\n"
    "  gpugrab doctor gige:192.168.1.20\n"
    "  gpugrab doctor sim --set SimLossRatio=0.01 --set SimResend=false --seconds 5\n";

typedef struct {
  JsonBuilder *json;
  guint n_warnings;
} Report;

static void
report (Report *to, const char *title, GgFindings *findings)
{
  static const char *const levels[] = {"ok", "advice", "warning"};

  if (to->json == NULL)
    printf ("%s\n", title);
  for (guint i = 0; i < gg_findings_get_count (findings); i++) {
    GgFindingLevel level = gg_findings_get_level (findings, i);
    const char *topic = gg_findings_get_topic (findings, i),
               *text = gg_findings_get_text (findings, i);
    const char *remedy = gg_findings_get_remedy (findings, i);

    to->n_warnings += level == GG_FINDING_WARNING;
    if (to->json != NULL) {
      add_json_string (json_builder_begin_object (to->json), "level", levels[level]);
      add_json_string (to->json, "topic", topic);
      add_json_string (to->json, "text", text);
      add_json_string (to->json, "remedy", remedy);
      json_builder_end_object (to->json);
      continue;
    }
    printf ("  %-8s %-10s %s\n", level == GG_FINDING_WARNING ? "WARNING" : levels[level], topic,
            text);
    if (remedy != NULL)
      printf ("%22s%s%s\n", "", g_str_has_prefix (remedy, "--") ? "use " : "$ ", remedy);
  }
  (void) fflush (stdout);
  gg_findings_free (findings);
}

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer lane)
{
  take_frame (lane, frame, 0);
  if (((Lane *) lane)->record.run.n_frames == (guint64) ((Lane *) lane)->session->n_frames)
    g_main_loop_quit (((Lane *) lane)->session->loop);
}

static gboolean
examine_camera (Session *session, char *address, Report *to, GError **error)
{
  if (!add_lanes (session, &address, 1, error))
    return FALSE;

  Lane *lane = get_lane (session, 0);
  gg_stream_attach (lane->record.stream, NULL, on_frame, lane, NULL);
  quit_on_signals (session->loop);
  if (!gg_stream_start (lane->record.stream, error))
    return FALSE;
  run_session (session);
  gg_stream_stop (lane->record.stream);
  clear_status ();
  report (to, address, gg_findings_new_for_stream (lane->record.stream));
  *error = session->failure;
  return *error == NULL;
}

int
command_doctor (char ***arguments, GError **error)
{
  g_auto (Session) session = new_session ();
  g_autoptr (GOptionContext) context = new_option_context (
      "[CAMERA]",
      "Checks this host and, for three seconds, a camera's stream. Without a camera, or if that is "
      "not\n"
      "found, it lists the cameras by a broadcast. It changes nothing on the host.",
      examples, (GOptionEntry[]){{0}});

  session.seconds = 3;
  add_session_options (context, &session);
  if (!parse_options (context, arguments, 0, 1, error) ||
      !read_session_options (&session, NULL, error))
    return exit_status_for (*error);

  g_autoptr (JsonBuilder) json = session.json ? json_builder_new () : NULL;
  Report to = {json, 0};
  if (json != NULL)
    json_builder_begin_array (
        json_builder_set_member_name (json_builder_begin_object (json), "findings"));
  report (&to, "This host", gg_findings_new_for_host ());
  gboolean ok = (*arguments)[1] == NULL || examine_camera (&session, (*arguments)[1], &to, error);
  /* A camera that is not found may be in another subnet. */
  if ((*arguments)[1] == NULL ||
      (g_error_matches (*error, GG_ERROR, GG_ERROR_NOT_FOUND) && session.lanes->len == 0))
    report (&to, "Cameras", gg_findings_new_for_cameras ());

  if (json != NULL) {
    add_json_integer (json_builder_end_array (json), "warnings", to.n_warnings);
    print_json (json_builder_end_object (json));
  } else if (ok) {
    printf ("Warnings: %u\n", to.n_warnings);
  }
  return ok ? EXIT_DONE : exit_status_for (*error);
}
