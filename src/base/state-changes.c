#include "base/state-changes.h"

#include "base/lock.h"

#define MAX_WAITING 16

void
gg_state_change_free (GgStateChange *change)
{
  g_clear_error (&change->error);
  g_free (change);
}

void
gg_state_changes_clear (GgStateChanges *changes)
{
  g_queue_clear_full (&changes->waiting, (GDestroyNotify) gg_state_change_free);
}

void
gg_state_changes_post (GgStateChanges *changes, GgState state, const GError *error)
{
  if (changes->callback == NULL)
    return;
  if (changes->waiting.length == MAX_WAITING)
    gg_state_change_free (g_queue_pop_head (&changes->waiting));
  GgStateChange *change = g_new (GgStateChange, 1);
  *change = (GgStateChange){state, error != NULL ? g_error_copy (error) : NULL};
  g_queue_push_tail (&changes->waiting, change);
  g_source_set_ready_time (changes->callback, 0);
}

void
gg_state_changes_attach (GgStateChanges *changes, const GgAttachmentKind *kind, gpointer owner,
                         GMainContext *context, GCallback func, gpointer user_data,
                         GDestroyNotify destroy)
{
  GSource *source = NULL;

  if (func != NULL) {
    source =
        gg_attachment_new (kind, g_atomic_rc_box_acquire (owner), NULL, func, user_data, destroy);
    /* Ahead of frames, so that "running" comes before the first of them. */
    g_source_set_priority (source, G_PRIORITY_DEFAULT - 1);
  }
  g_mutex_lock (changes->lock);
  gg_state_changes_clear (changes);
  g_mutex_unlock (changes->lock);
  gg_attachment_replace (changes->lock, &changes->callback, source, context);
}

GgStateChange *
gg_state_changes_pop (GgStateChanges *changes)
{
  GSource *source = g_main_current_source ();
  GG_HOLD (changes->lock);
  GgStateChange *change = changes->callback == source ? g_queue_pop_head (&changes->waiting) : NULL;

  if (changes->waiting.length == 0)
    g_source_set_ready_time (source, -1);
  return change;
}
