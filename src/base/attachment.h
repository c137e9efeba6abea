/* A callback of the application's on its GMainContext. */
#pragma once

#include "platform/system.h"

#include <glib-object.h>

typedef struct {
  const char *name;
  /* Takes one thing from the owner and calls `func`: one a turn, so that a fast owner cannot starve
   * the context's other sources. Returns G_SOURCE_CONTINUE or G_SOURCE_REMOVE. */
  gboolean (*dispatch) (gpointer owner, GCallback func, gpointer user_data);
  GDestroyNotify release_owner;
} GgAttachmentKind;

/* Takes a reference to `owner`. It is dispatched while `flag` is raised, or by its ready time if
 * that is NULL. */
GSource *gg_attachment_new (const GgAttachmentKind *kind, gpointer owner, const GgFlag *flag,
                            GCallback func, gpointer user_data, GDestroyNotify destroy);

/* Puts `source`, which may be NULL, in `place` under `lock`, and destroys what was there. */
void gg_attachment_replace (GMutex *lock, GSource **place, GSource *source, GMainContext *context);

/* Adds a reference unless the last is gone, for owners that a callback must not keep running. */
gboolean gg_try_ref (gint *refs);
