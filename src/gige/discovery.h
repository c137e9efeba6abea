/* Finding GigE Vision cameras by a broadcast. Aravis's own discovery does not say on which
 * interface a camera answered, nor its mask, its user's name for it, or who controls it. */
#pragma once

#include "platform/udp.h"

typedef struct {
  guint64 mac;
  guint32 address, mask;
  char vendor[33], model[33], serial[17], user_name[17]; /* as they came */
  GgHostAddress host; /* on the interface where it answered; in its subnet if there is one */
  gboolean is_reachable;
  gboolean is_held;
  guint32 holder; /* 0 if the camera does not say */
} GgSighting;

static inline gboolean
gg_host_address_covers (const GgHostAddress *host, guint32 address)
{
  return ((host->address ^ address) & host->mask) == 0;
}

/* Blocks for a second. Returns GgSightings. (transfer full) */
GArray *gg_gige_discover (void);
