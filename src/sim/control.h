/* The simulator's control channel: GigE Vision's commands. */
#pragma once

#include "sim/bootstrap.h"

typedef struct {
  GgBootstrap bootstrap;
  /* Moves the camera's sockets for ForceIP, or fails. May be NULL. */
  gboolean (*rebind) (gpointer owner, guint32 address);
  gpointer owner;
  /* A repeated write is answered again but not done again: it may be a trigger. */
  guint16 last_write_id, last_write_status;
} GgControl;

/* Carries out a packet from `peer`. Returns the size of the answer, or 0 if there is none. */
gsize gg_control_handle (GgControl *control, const GgEndpoint *peer, const guint8 *request,
                         gsize size, guint8 answer[GG_GVCP_PACKET_BYTES]);

/* Whether the packet is one of those that may come by broadcast. */
gboolean gg_control_is_for_all (const guint8 *request, gsize size);
