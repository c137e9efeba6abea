/* Page-locked memory that a session lends or has registered. */
#include "flat/handles.h"

#include "base/lock.h"
#include "memory/pages.h"

#include <stdlib.h>
#include <string.h>

#define MAX_BYTES (G_GINT64_CONSTANT (1) << 40)

static void
clear_buffer (gpointer data)
{
  GgFlatBuffer *buffer = data;

  if (buffer->is_lent)
    gg_pages_free (buffer->data, buffer->size);
  gg_flat_unref (buffer->session);
}

static gboolean
enlist (GgFlatBuffer *buffer, int *handle, GError **error)
{
  GgFlatSession *session = buffer->session;
  GG_HOLD (&session->buffers_lock);

  if (session->is_closed)
    return gg_fail (error, GG_FLAT_BAD_HANDLE, "The session has been closed");
  if (!gg_source_register_memory (session->source, buffer->data, buffer->size, error))
    return FALSE;
  if (!gg_flat_publish (g_atomic_rc_box_acquire (&buffer->object), handle, error)) {
    gg_source_unregister_memory (session->source, buffer->data, NULL);
    return FALSE;
  }
  session->buffers = g_slist_prepend (session->buffers, g_atomic_rc_box_acquire (buffer));
  return TRUE;
}

static gboolean
open_buffer (GgFlatSession *session, gpointer data, gsize size, gboolean is_lent, int *handle,
             GError **error)
{
  GgFlatBuffer *buffer = g_atomic_rc_box_new (GgFlatBuffer);

  *buffer = (GgFlatBuffer){{.kind = GG_FLAT_BUFFER, .clear = clear_buffer},
                           g_atomic_rc_box_acquire (session),
                           data,
                           size,
                           is_lent};
  gboolean ok = enlist (buffer, handle, error);
  gg_flat_unref (buffer);
  return ok;
}

void
gg_flat_close_buffer (GgFlatBuffer *buffer)
{
  GgFlatSession *session = buffer->session;

  if (!gg_flat_withdraw (&buffer->object))
    return;
  g_mutex_lock (&session->buffers_lock);
  GSList *link = g_slist_find (session->buffers, buffer);
  session->buffers = g_slist_remove_link (session->buffers, link);
  g_mutex_unlock (&session->buffers_lock);
  g_slist_free_full (link, gg_flat_unref);

  /* A call on another thread may still be using it. */
  GG_HOLD (&session->frame_lock);
  gg_source_unregister_memory (session->source, buffer->data, NULL);
}

gboolean
gg_flat_is_registered (GgFlatSession *session, gconstpointer data, gsize size)
{
  GG_HOLD (&session->buffers_lock);

  for (GSList *at = session->buffers; at != NULL; at = at->next) {
    const GgFlatBuffer *buffer = at->data;
    gsize offset = (gsize) data - (gsize) buffer->data;
    if (offset <= buffer->size && size <= buffer->size - offset)
      return TRUE;
  }
  return FALSE;
}

static gpointer
allocate (gsize size, GError **error)
{
  if (size <= gg_get_pinning_budget_bytes ())
    return gg_pages_new (size, error);
  gg_set_error (error, GG_ERROR_LIMIT, "%zu bytes are more than the pinning budget", size);
  return NULL;
}

int
gg_flat_lend_buffer (int session, long long length, int *buffer, long long *address)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);
  gpointer data = NULL;

  if (call.session != NULL && WITHIN (call, length, 1, G_MAXINT64) && GIVEN (call, buffer) &&
      GIVEN (call, address) && (data = allocate ((gsize) length, &call.error)) != NULL &&
      open_buffer (call.session, data, (gsize) length, TRUE, buffer, &call.error))
    *address = (long long) (gsize) data;
  return gg_flat_end (&call);
}

int
gg_flat_register_array (int session, void *array, long long length, int *buffer)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, array) && WITHIN (call, length, 1, MAX_BYTES) &&
      GIVEN (call, buffer))
    open_buffer (call.session, array, (gsize) length, FALSE, buffer, &call.error);
  return gg_flat_end (&call);
}

static int
copy (int buffer, long long offset, gpointer array, long long length, gboolean is_to_buffer)
{
  GgFlatCall call = gg_flat_begin (buffer, GG_FLAT_BUFFER);

  if (call.buffer != NULL && GIVEN (call, array) &&
      WITHIN (call, offset, 0, (gint64) call.buffer->size) &&
      WITHIN (call, length, 0, (gint64) call.buffer->size - offset)) {
    guint8 *place = call.buffer->data + offset;
    memmove (is_to_buffer ? place : array, is_to_buffer ? array : place, (gsize) length);
  }
  return gg_flat_end (&call);
}

int
gg_flat_copy_to_buffer (int buffer, long long offset, const void *array, long long length)
{
  return copy (buffer, offset, (gpointer) array, length, TRUE);
}

int
gg_flat_copy_from_buffer (int buffer, long long offset, void *array, long long length)
{
  return copy (buffer, offset, array, length, FALSE);
}
