/* What `grab` and `record` share: streams that run on a main loop until their time is up. */
#pragma once

#include "cli/cameras.h"
#include "cli/report.h"
#include "cli/saver.h"

#define MAX_CAMERAS 64

typedef struct {
  CameraOptions camera;
  SetupOptions setup;
  Range range;
  ProcessingOptions processing;
  char *frames_text, *seconds_text, *buffers_text, *slots_text, *receiver_text, *out, *policy_text;
  gboolean json, average, packet_ring, no_reconnect, is_looped, is_fast;

  int receiver, policy;
  gint64 n_frames, n_buffers, n_slots;
  double seconds;
  GgPipeline *pipeline;

  GMainLoop *loop;
  GPtrArray *lanes;
  GError *failure;
} Session;

/* One camera's part in it. */
typedef struct {
  Record record;
  Session *session;
  Saver *saver;
  gboolean was_lost, has_explained;
} Lane;

Session new_session (void);
void clear_session (Session *session);

void add_output_options (GOptionContext *context, Session *session);
void add_session_options (GOptionContext *context, Session *session);

/* After parsing. `output` is the pipeline's if its text has none, and may be NULL. */
gboolean read_session_options (Session *session, const char *output, GError **error);

/* Opens their sources and sets streams and savers up, but attaches no callback for frames. With
 * no address, it takes the set-up's cameras, or the only one that answers. */
gboolean add_lanes (Session *session, char *const *addresses, guint count, GError **error);

static inline Lane *
get_lane (const Session *session, guint index)
{
  return session->lanes->pdata[index];
}

/* Counts the frame, and saves it under `number`. */
void take_frame (Lane *lane, GgFrame *frame, guint64 number);

/* Runs the loop, once the streams have started. */
void run_session (Session *session);

/* After they have stopped. Prints their summaries, and starts the JSON object if that is wanted. */
JsonBuilder *report_session (Session *session);

/* Says why frames were lost, prints `json`, which may be NULL, and returns the exit status. */
int end_session (Session *session, JsonBuilder *json, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Session, clear_session)
