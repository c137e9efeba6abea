/* Who controls a GigE Vision camera. */
#pragma once

#include "transport/socket.h"

#include <arv.h>

typedef enum {
  GG_HOLD_NONE,
  GG_HOLD_CONTROL,   /* others may read */
  GG_HOLD_EXCLUSIVE, /* they may not */
} GgHold;

/* Asks the camera how a program holds it, and returns the host's address on the way to it. `cause`
 * is GIO's. */
GInetAddress *gg_gige_knock (GInetAddress *camera, GgHold *hold, GError **cause);

/* Returns: (transfer full) (nullable): NULL unless it is a GigE Vision camera. */
GInetAddress *gg_gige_dup_address (ArvDevice *device);

/* Whether the camera answers, but no longer lets this connection write. Aravis's heartbeat only
 * notices when nobody has control. Needs no lock. */
gboolean gg_gige_is_taken_over (ArvDevice *device);
