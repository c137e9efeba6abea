/* GgMailbox: how frames and sets reach the application. It is a bounded queue with a timed pop, a
 * descriptor for poll(), and a callback on a GMainContext.
 *
 * Its owner's lock guards it, so that the owner's state and counters stay in step with it. The
 * functions need that lock held, but for init, clear and attach. */
#pragma once

#include "base/attachment.h"
#include "base/condition.h"
#include "platform/system.h"

typedef enum {
  GG_MAILBOX_ENDED,  /* a pop does not wait */
  GG_MAILBOX_PAUSED, /* it waits, also if there are items */
  GG_MAILBOX_OPEN,
} GgMailboxMode;

typedef struct {
  GMutex *lock;
  GQueue items;
  guint capacity;
  GgMailboxMode mode;
  gboolean is_end_unreported;
  gboolean pop_spins;
  GgCondition changed;
  GgFlag readable;
  gboolean is_polled; /* until then the flag, which costs system calls, is left alone */
  GSource *callback;
} GgMailbox;

/* It begins as ended. */
void gg_mailbox_init (GgMailbox *mailbox, GMutex *lock);
void gg_mailbox_clear (GgMailbox *mailbox);

/* Fails if the process had no descriptor left for it. */
gboolean gg_mailbox_check (const GgMailbox *mailbox, GError **error);

/* With `is_news`, an end keeps the descriptor readable until the next pop. */
void gg_mailbox_set_mode (GgMailbox *mailbox, GgMailboxMode mode, gboolean is_news);

/* While an item is about to come, spinning for it saves the time that waking takes. */
void gg_mailbox_set_spinning (GgMailbox *mailbox, gboolean pop_spins);

/* Returns the oldest item if that had to make room, or NULL. */
gpointer gg_mailbox_post (GgMailbox *mailbox, GList *link);

/* NULL at the time-out or the end. A negative time-out never comes. */
gpointer gg_mailbox_pop (GgMailbox *mailbox, gint64 timeout_us);

GQueue gg_mailbox_take_all (GgMailbox *mailbox);

/* Sleeps until the mode changes, an item comes, or the last one goes. */
void gg_mailbox_wait (GgMailbox *mailbox);

/* Readable while a pop would give an item, or an end that is news. */
const GgFlag *gg_mailbox_get_flag (GgMailbox *mailbox);

/* Has `kind` dispatch `func` while the descriptor is readable, in place of an earlier callback. It
 * keeps `owner`, a g_atomic_rc_box. A `func` of NULL only removes. Needs the lock free. */
void gg_mailbox_attach (GgMailbox *mailbox, const GgAttachmentKind *kind, gpointer owner,
                        GMainContext *context, GCallback func, gpointer user_data,
                        GDestroyNotify destroy);
