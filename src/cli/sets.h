/* Several cameras, which form a rig. */
#pragma once

#include "cli/session.h"

typedef struct {
  char *match_text, *tolerance_text, *trigger_rate_text, *action_address, *action_lead_text;
  gboolean is_complete_only, uses_actions;

  int match;
  double tolerance_ms, trigger_rate, action_lead_ms;
  Session *session;
  GgRig *rig;
  GThread *triggerer;
  GAsyncQueue *stop_triggering;
} Sets;

void clear_sets (Sets *sets);
void add_rig_options (GOptionContext *context, Sets *sets);

/* `is_wanted` is set if the options ask for a rig, even one of a single camera. */
gboolean read_rig_options (Sets *sets, gboolean *is_wanted, GError **error);

/* Makes the rig, and sets its cameras up. */
gboolean prepare_sets (Sets *sets, Session *session, GError **error);
gboolean start_sets (Sets *sets, GError **error);
void stop_sets (Sets *sets);

/* `json` may be NULL. */
void report_sets (const Sets *sets, JsonBuilder *json);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sets, clear_sets)
