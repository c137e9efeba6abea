/* The simulator's GigE Vision bootstrap registers, and who controls it. */
#pragma once

#include "sim/sender.h"

typedef struct {
  GgModel *model;
  GgSender *sender;
  guint64 mac;
  guint32 address, mask;
  guint n_boots;
  GgEndpoint controller;
  gint64 heard_ns;
} GgBootstrap;

/* `address` is the camera's own, in host byte order. */
void gg_bootstrap_init (GgBootstrap *bootstrap, GgModel *model, GgSender *sender, guint32 address);

/* After the camera's sockets have moved there. */
void gg_bootstrap_move (GgBootstrap *bootstrap, guint32 address, guint32 mask);

gboolean gg_bootstrap_is_controlled (const GgBootstrap *bootstrap);
gboolean gg_bootstrap_is_controller (const GgBootstrap *bootstrap, const GgEndpoint *peer);

/* The answer to a discovery request. */
void gg_bootstrap_identify (const GgBootstrap *bootstrap, guint8 block[GG_GVCP_DISCOVERY_BYTES]);

/* Of any register of the camera's. They return a status of the protocol. */
guint16 gg_bootstrap_read (GgBootstrap *bootstrap, const GgEndpoint *peer, guint64 address,
                           guint8 *bytes, gsize size);
guint16 gg_bootstrap_write (GgBootstrap *bootstrap, const GgEndpoint *peer, guint64 address,
                            const guint8 *bytes, gsize size);

/* Drops a controller that has gone quiet or outlived a power cycle. Returns when to look again. */
gint64 gg_bootstrap_supervise (GgBootstrap *bootstrap);
