#include "base/mailbox.h"

#include "base/clock.h"
#include "base/error.h"

void
gg_mailbox_init (GgMailbox *mailbox, GMutex *lock)
{
  *mailbox = (GgMailbox){.lock = lock, .capacity = 1};
  gg_condition_init (&mailbox->changed);
  gg_flag_init (&mailbox->readable);
}

void
gg_mailbox_clear (GgMailbox *mailbox)
{
  gg_flag_clear (&mailbox->readable);
  gg_condition_clear (&mailbox->changed);
}

gboolean
gg_mailbox_check (const GgMailbox *mailbox, GError **error)
{
  return mailbox->readable.waitable >= 0 ||
         gg_fail (error, GG_ERROR_IO, "The process is out of file descriptors; raise ulimit -n");
}

static gboolean
has_item (const GgMailbox *mailbox)
{
  return mailbox->items.length > 0 && mailbox->mode == GG_MAILBOX_OPEN;
}

static void
announce (GgMailbox *mailbox)
{
  if (mailbox->is_polled)
    gg_flag_set (&mailbox->readable, has_item (mailbox) || mailbox->is_end_unreported);
  gg_condition_signal (&mailbox->changed);
}

void
gg_mailbox_set_mode (GgMailbox *mailbox, GgMailboxMode mode, gboolean is_news)
{
  mailbox->mode = mode;
  mailbox->is_end_unreported = mode == GG_MAILBOX_ENDED && (is_news || mailbox->is_end_unreported);
  announce (mailbox);
}

void
gg_mailbox_set_spinning (GgMailbox *mailbox, gboolean pop_spins)
{
  mailbox->pop_spins = pop_spins;
  announce (mailbox);
}

gpointer
gg_mailbox_post (GgMailbox *mailbox, GList *link)
{
  gpointer oldest = mailbox->items.length >= mailbox->capacity
                        ? g_queue_pop_head_link (&mailbox->items)->data
                        : NULL;

  g_queue_push_tail_link (&mailbox->items, link);
  announce (mailbox);
  return oldest;
}

gpointer
gg_mailbox_pop (GgMailbox *mailbox, gint64 timeout_us)
{
  gint64 deadline_us = gg_deadline_us (timeout_us);

  while (!has_item (mailbox) && mailbox->mode != GG_MAILBOX_ENDED && timeout_us != 0 &&
         (mailbox->pop_spins ? gg_condition_spin : gg_condition_sleep) (&mailbox->changed,
                                                                        mailbox->lock, deadline_us))
    ;

  gpointer item = has_item (mailbox) ? g_queue_pop_head_link (&mailbox->items)->data : NULL;
  mailbox->is_end_unreported = FALSE;
  if (!has_item (mailbox))
    announce (mailbox);
  return item;
}

GQueue
gg_mailbox_take_all (GgMailbox *mailbox)
{
  GQueue items = mailbox->items;

  g_queue_init (&mailbox->items);
  announce (mailbox);
  return items;
}

void
gg_mailbox_wait (GgMailbox *mailbox)
{
  gg_condition_sleep (&mailbox->changed, mailbox->lock, G_MAXINT64);
}

const GgFlag *
gg_mailbox_get_flag (GgMailbox *mailbox)
{
  mailbox->is_polled = TRUE;
  announce (mailbox);
  return &mailbox->readable;
}

void
gg_mailbox_attach (GgMailbox *mailbox, const GgAttachmentKind *kind, gpointer owner,
                   GMainContext *context, GCallback func, gpointer user_data,
                   GDestroyNotify destroy)
{
  GSource *source = NULL;

  if (func != NULL) {
    g_mutex_lock (mailbox->lock);
    const GgFlag *flag = gg_mailbox_get_flag (mailbox);
    g_mutex_unlock (mailbox->lock);
    source =
        gg_attachment_new (kind, g_atomic_rc_box_acquire (owner), flag, func, user_data, destroy);
  }
  gg_attachment_replace (mailbox->lock, &mailbox->callback, source, context);
}
