#include "gige/action.h"

gboolean
gg_action_send (GgGvcp *gvcp, const guint32 *addresses, guint count, const GgActionKeys *keys,
                guint64 ticks)
{
  guint8 body[20];
  GgRequest request = {GG_GVCP_ACTION, ticks != 0 ? GG_GVCP_IS_SCHEDULED : 0, .body = body,
                       .size = ticks != 0 ? 20 : 12};
  gboolean is_sent = FALSE;

  gg_wire_put (gg_wire_put (body, 4, keys->device_key), 4, keys->group_key);
  gg_wire_put (gg_wire_put (body + 8, 4, keys->group_mask), 8, ticks);
  gg_gvcp_begin (gvcp);
  for (guint i = 0; i < count; i++)
    is_sent |= gg_gvcp_send (gvcp, addresses[i], &request);
  return is_sent;
}

const char *
gg_action_explain (int status)
{
  switch (status) {
  case GG_GVCP_NO_REFERENCE_TIME:
    return "cannot schedule an action, as it has no PTP time";
  case GG_GVCP_OVERFLOW:
    return "has too many actions waiting; schedule them less far ahead";
  default:
    return "refused the action command";
  }
}
