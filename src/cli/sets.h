/* `grab` with several cameras, which form a rig. */
#pragma once

#include "cli/session.h"

typedef struct {
  char *match_text, *tolerance_text, *trigger_rate_text;
  gboolean is_complete_only;

  int match;
  double tolerance_ms, trigger_rate;
  Session *session;
  GgRig *rig;
  GThread *triggerer;
  GAsyncQueue *stop_triggering;
} Sets;

void clear_sets (Sets *sets);
void add_rig_options (GOptionContext *context, Sets *sets);

/* `is_wanted` is set if the options ask for a rig, even one of a single camera. */
gboolean read_rig_options (Sets *sets, gboolean *is_wanted, GError **error);

gboolean start_sets (Sets *sets, Session *session, GgPolicy policy, GError **error);
void stop_sets (Sets *sets);

/* `json` may be NULL. */
void report_sets (const Sets *sets, JsonBuilder *json);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sets, clear_sets)
