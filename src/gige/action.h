/* Action commands: one packet that triggers every camera which has its keys. */
#pragma once

#include "gige/gvcp.h"

typedef struct {
  guint32 device_key, group_key, group_mask;
} GgActionKeys;

/* Sends to each address. `ticks` is when to act on the cameras' common clock, or 0 for at once.
 * FALSE, with errno set, if none could be sent to. The answers are to GG_GVCP_ACTION. */
gboolean gg_action_send (GgGvcp *gvcp, const guint32 *addresses, guint count,
                         const GgActionKeys *keys, guint64 ticks);

/* What an answer's status means, as the end of "The camera ...". */
const char *gg_action_explain (int status);
