#include "rig/actions.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "camera/timing.h"
#include "rig/set.h"

#include <errno.h>

#define MAX_LEAD_US (60 * G_TIME_SPAN_SECOND)
#define PATIENCE_US (250 * G_TIME_SPAN_MILLISECOND)

struct GgRigActions {
  GgGvcp gvcp;
  GgActionKeys keys;
  guint32 common_address; /* 0 to send to each camera */
  gint64 lead_ns;
  guint count;
  GgSource *sources[GG_MAX_RIG_STREAMS];
  guint32 addresses[GG_MAX_RIG_STREAMS];
  guint64 ticks_per_second;
};

void
gg_rig_actions_free (GgRigActions *actions)
{
  gg_gvcp_close (&actions->gvcp);
  g_free (actions);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRigActions, gg_rig_actions_free)

static gboolean
check_source (GgSource *source, gboolean is_scheduled, GError **error)
{
  GgCamera *camera = gg_source_get_camera (source);

  if (camera == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "%s is no camera, and takes no action commands",
                    gg_source_get_address (source));
  if (!is_scheduled)
    return TRUE;
  g_autofree char *state = gg_camera_dup_ptp_state (camera, error);
  return state != NULL &&
         (gg_text_find (state, (const char *const[]){"Master", "Slave", NULL}) >= 0 ||
          gg_fail (error, GG_ERROR_INVALID,
                   "A scheduled action needs a common clock, but the PTP state of %s is %s; "
                   "synchronise the rig first",
                   gg_source_get_address (source), state));
}

static gboolean
check (GgRigActions *actions, const char *ipv4, gint64 lead_us, GError **error)
{
  if (ipv4 != NULL &&
      (!gg_text_to_ipv4 (ipv4, &actions->common_address) || actions->common_address == 0))
    return gg_fail (error, GG_ERROR_INVALID,
                    "\"%s\" is not an IPv4 address for action commands, such as 192.168.1.255",
                    ipv4);
  if (lead_us < 0 || lead_us > MAX_LEAD_US)
    return gg_fail (error, GG_ERROR_INVALID, "An action can be scheduled 0 to 60 s ahead");
  for (guint i = 0; i < actions->count; i++)
    if (!check_source (actions->sources[i], lead_us > 0, error))
      return FALSE;
  return TRUE;
}

GgRigActions *
gg_rig_actions_new (GgSource *const *sources, guint count, const char *ipv4, gint64 lead_us,
                    GError **error)
{
  g_autoptr (GgRigActions) actions = g_new (GgRigActions, 1);
  GgActionTarget target;

  /* A key of its own keeps a broadcast from triggering another rig's cameras. */
  *actions = (GgRigActions){.gvcp = {-1, 0},
                            .keys = {(guint32) g_random_int_range (1, G_MAXINT32), 1, 1},
                            .count = count};
  for (guint i = 0; i < count; i++)
    actions->sources[i] = sources[i];
  if (!check (actions, ipv4, lead_us, error) || !gg_gvcp_open (&actions->gvcp, error))
    return NULL;
  actions->lead_ns = 1000 * lead_us;
  for (guint i = 0; i < count; i++) {
    if (!gg_camera_obey_actions (gg_source_get_camera (sources[i]), &actions->keys, &target, error))
      return NULL;
    actions->addresses[i] = target.ipv4;
    actions->ticks_per_second = target.ticks_per_second;
  }
  return g_steal_pointer (&actions);
}

/* By the clock of the first camera that is there. 0 if none has been read. */
static guint64
schedule_ns (const GgRigActions *actions, guint64 absent)
{
  guint64 now_ns = 0;

  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < actions->count && now_ns == 0; i++)
      if (pass == 1 || !(absent >> i & 1))
        now_ns = (guint64) gg_camera_estimate_clock_ns (gg_source_get_camera (actions->sources[i]));
  /* Whole microseconds are whole ticks of every clock, so no frame is stamped before it. */
  return now_ns != 0 ? (now_ns + (guint64) actions->lead_ns) / 1000 * 1000 : 0;
}

static gboolean
collect_answers (GgRigActions *actions, guint64 number, guint64 absent, GError **error)
{
  gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US;
  guint64 silent =
      actions->count < 64 ? (G_GUINT64_CONSTANT (1) << actions->count) - 1 : G_MAXUINT64;
  GgSource *refuser = NULL;
  gboolean is_taken = FALSE;
  int refusal = 0;
  GgAnswer answer;

  while (((silent & ~absent) != 0 || (silent != 0 && !is_taken)) &&
         gg_gvcp_receive (&actions->gvcp, GG_GVCP_ACTION, deadline_us, &answer))
    for (guint i = 0; i < actions->count; i++) {
      if (actions->addresses[i] != answer.sender)
        continue;
      silent &= ~(G_GUINT64_CONSTANT (1) << i);
      gg_camera_confirm_action (gg_source_get_camera (actions->sources[i]), number);
      /* A late one is still carried out, and its frame's timestamp shows by how much. */
      is_taken |= answer.status == GG_GVCP_SUCCESS || answer.status == GG_GVCP_ACTION_LATE;
      refuser = actions->sources[i];
      refusal = answer.status;
    }
  if (is_taken)
    return TRUE;
  return refuser != NULL ? gg_fail (error, GG_ERROR_CAMERA, "%s %s",
                                    gg_source_get_address (refuser), gg_action_explain (refusal))
                         : gg_fail (error, GG_ERROR_CAMERA,
                                    "No camera of the rig has answered the action command");
}

gboolean
gg_rig_actions_fire (GgRigActions *actions, guint64 number, guint64 absent, GError **error)
{
  gboolean is_common = actions->common_address != 0;
  guint64 due_ns = actions->lead_ns > 0 ? schedule_ns (actions, absent) : 0;
  guint64 hertz = actions->ticks_per_second;
  guint64 ticks =
      due_ns / GG_NS_PER_SECOND * hertz + due_ns % GG_NS_PER_SECOND * hertz / GG_NS_PER_SECOND;

  if (actions->lead_ns > 0 && ticks == 0)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "No camera of the rig tells its time, so no action can be scheduled");
  for (guint i = 0; i < actions->count; i++)
    gg_camera_expect_action (gg_source_get_camera (actions->sources[i]), number, (gint64) due_ns);
  if (!gg_action_send (&actions->gvcp, is_common ? &actions->common_address : actions->addresses,
                       is_common ? 1 : actions->count, &actions->keys, ticks))
    return gg_fail (error, GG_ERROR_IO, "Cannot send the action command: %s", g_strerror (errno));
  return collect_answers (actions, number, absent, error);
}
