#include "backend/bounce.h"

#include <string.h>

/* Stays in the CPU's cache between its two copies. */
#define BLOCK_BYTES (2u << 20)

void
gg_bounce_clear (GgBounce *bounce)
{
  if (bounce->event != NULL)
    bounce->device->ops->event_free (bounce->device, g_steal_pointer (&bounce->event));
  g_clear_pointer (&bounce->block, gg_block_free);
}

static gboolean
equip (GgBounce *bounce, gboolean needs_block, GError **error)
{
  if (bounce->event == NULL)
    bounce->event = bounce->device->ops->event_new (bounce->device, bounce->flags, error);
  if (bounce->event != NULL && needs_block && bounce->block == NULL)
    bounce->block = gg_block_new (bounce->device, GG_BLOCK_PINNED, BLOCK_BYTES, error);
  return bounce->event != NULL && (!needs_block || bounce->block != NULL);
}

static gboolean
await (GgBounce *bounce, GgQueue *queue, GError **error)
{
  GgDevice *device = bounce->device;

  if (device->ops->record (device, queue, bounce->event, error) &&
      device->ops->host_wait (device, bounce->event, error))
    return TRUE;
  /* The application must not get its memory back with a copy still pending. */
  device->ops->drain (device, queue, NULL);
  return FALSE;
}

gboolean
gg_bounce_up (GgBounce *bounce, GgQueue *queue, guint8 *to, const guint8 *from, gsize size,
              GError **error)
{
  GgDevice *device = bounce->device;
  gboolean ok = equip (bounce, TRUE, error);

  for (gsize at = 0; ok && at < size; at += BLOCK_BYTES) {
    gsize part = MIN (size - at, BLOCK_BYTES);
    memcpy (bounce->block->data, from + at, part);
    ok = device->ops->copy (device, queue, to + at, bounce->block->data, part, GG_COPY_UP, error) &&
         await (bounce, queue, error);
  }
  return ok;
}

void
gg_rows_fill (const GgRows *rows, gsize offset, const guint8 *from, gsize size)
{
  for (gsize done = 0, part = 0; done < size; done += part) {
    gsize row = (offset + done) / rows->row_bytes, column = (offset + done) % rows->row_bytes;
    part = MIN (size - done, rows->row_bytes - column);
    memcpy (rows->data + row * rows->stride + column, from + done, part);
  }
}

gboolean
gg_bounce_down (GgBounce *bounce, GgQueue *queue, const GgRows *to, gboolean is_pinned,
                const guint8 *from, GError **error)
{
  GgDevice *device = bounce->device;
  gsize size = to->row_bytes * to->n_rows;
  gboolean ok = equip (bounce, !is_pinned, error);

  if (ok && is_pinned)
    return (to->n_rows == 1
                ? device->ops->copy (device, queue, to->data, from, size, GG_COPY_DOWN, error)
                : device->ops->copy_rows (device, queue, to->data, to->stride, from, to->row_bytes,
                                          to->n_rows, error)) &&
           await (bounce, queue, error);

  for (gsize at = 0; ok && at < size; at += BLOCK_BYTES) {
    gsize part = MIN (size - at, BLOCK_BYTES);
    ok = device->ops->copy (device, queue, bounce->block->data, from + at, part, GG_COPY_DOWN,
                            error) &&
         await (bounce, queue, error);
    if (ok)
      gg_rows_fill (to, at, bounce->block->data, part);
  }
  return ok;
}
