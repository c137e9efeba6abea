/* The changes of state of a stream or a rig, on their way to the application's callback. */
#pragma once

#include "base/attachment.h"

#include <gpugrab/stream.h>

typedef struct {
  GgState state;
  GError *error;
} GgStateChange;

/* Its owner's lock guards it. It begins zeroed but for that. */
typedef struct {
  GMutex *lock;
  GSource *callback;
  GQueue waiting;
} GgStateChanges;

void gg_state_changes_clear (GgStateChanges *changes);

/* Needs the lock. Does nothing without a callback; only the latest 16 wait. */
void gg_state_changes_post (GgStateChanges *changes, GgState state, const GError *error);

/* These need the lock free. The first is as gg_mailbox_attach(). The second is for `kind`'s
 * dispatch, and returns NULL if nothing waits. */
void gg_state_changes_attach (GgStateChanges *changes, const GgAttachmentKind *kind, gpointer owner,
                              GMainContext *context, GCallback func, gpointer user_data,
                              GDestroyNotify destroy);
GgStateChange *gg_state_changes_pop (GgStateChanges *changes);

void gg_state_change_free (GgStateChange *change);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgStateChange, gg_state_change_free)
