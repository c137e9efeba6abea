#include "base/attachment.h"

typedef struct {
  GSource source;
  const GgAttachmentKind *kind;
  gpointer owner;
  GPollFD poll;
} Attachment;

static gboolean
check (GSource *source)
{
  return ((Attachment *) source)->poll.revents != 0;
}

static gboolean
dispatch (GSource *source, GSourceFunc func, gpointer user_data)
{
  Attachment *attachment = (Attachment *) source;
  return attachment->kind->dispatch (attachment->owner, G_CALLBACK (func), user_data);
}

static void
finalize (GSource *source)
{
  Attachment *attachment = (Attachment *) source;
  attachment->kind->release_owner (attachment->owner);
}

GSource *
gg_attachment_new (const GgAttachmentKind *kind, gpointer owner, const GgFlag *flag, GCallback func,
                   gpointer user_data, GDestroyNotify destroy)
{
  static GSourceFuncs funcs = {.check = check, .dispatch = dispatch, .finalize = finalize};
  GSource *source = g_source_new (&funcs, sizeof (Attachment));
  Attachment *attachment = (Attachment *) source;

  attachment->kind = kind;
  attachment->owner = owner;
  g_source_set_name (source, kind->name);
  g_source_set_callback (source, (GSourceFunc) func, user_data, destroy);
  if (flag != NULL && flag->waitable >= 0) {
    attachment->poll = (GPollFD){(int) flag->waitable, G_IO_IN, 0};
    g_source_add_poll (source, &attachment->poll);
  }
  return source;
}

void
gg_attachment_replace (GMutex *lock, GSource **place, GSource *source, GMainContext *context)
{
  g_mutex_lock (lock);
  GSource *previous = *place;
  *place = source;
  if (source != NULL)
    g_source_attach (source, context);
  g_mutex_unlock (lock);

  if (previous != NULL) {
    g_source_destroy (previous);
    g_source_unref (previous);
  }
}

gboolean
gg_try_ref (gint *refs)
{
  for (gint count; (count = g_atomic_int_get (refs)) > 0;)
    if (g_atomic_int_compare_and_exchange (refs, count, count + 1))
      return TRUE;
  return FALSE;
}
