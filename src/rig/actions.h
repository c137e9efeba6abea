/* Triggering a rig's cameras by GigE Vision action commands. For one thread at a time. */
#pragma once

#include <gpugrab/source.h>

typedef struct GgRigActions GgRigActions;

/* Sets the cameras up, which must outlive it. The rest is as in gg_rig_use_actions(). */
GgRigActions *gg_rig_actions_new (GgSource *const *sources, guint count, const char *ipv4,
                                  gint64 lead_us, GError **error);
void gg_rig_actions_free (GgRigActions *actions);

/* Blocks until the cameras have answered, other than those with a bit in `absent`. TRUE if any has
 * taken the command. */
gboolean gg_rig_actions_fire (GgRigActions *actions, guint64 number, guint64 absent,
                              GError **error);
