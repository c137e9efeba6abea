#include "stream/ferry.h"

#include <string.h>

/* Stays in the CPU's cache between its two copies. */
#define BLOCK_BYTES (2u << 20)

void
gg_ferry_clear (GgFerry *ferry)
{
  if (ferry->event != NULL)
    ferry->device->ops->event_free (ferry->device, g_steal_pointer (&ferry->event));
  g_clear_pointer (&ferry->block, gg_block_free);
}

static gboolean
equip (GgFerry *ferry, gboolean needs_block, GError **error)
{
  if (ferry->event == NULL)
    ferry->event = ferry->device->ops->event_new (ferry->device, ferry->flags, error);
  if (ferry->event != NULL && needs_block && ferry->block == NULL)
    ferry->block = gg_block_new (ferry->device, GG_BLOCK_PINNED, BLOCK_BYTES, error);
  return ferry->event != NULL && (!needs_block || ferry->block != NULL);
}

static gboolean
await (GgFerry *ferry, GgQueue *queue, GError **error)
{
  GgDevice *device = ferry->device;

  if (device->ops->record (device, queue, ferry->event, error) &&
      device->ops->host_wait (device, ferry->event, error))
    return TRUE;
  /* The application must not get its memory back with a copy still pending. */
  device->ops->drain (device, queue, NULL);
  return FALSE;
}

gboolean
gg_ferry_up (GgFerry *ferry, GgQueue *queue, guint8 *to, const guint8 *from, gsize size,
             GError **error)
{
  GgDevice *device = ferry->device;
  gboolean ok = equip (ferry, TRUE, error);

  for (gsize at = 0; ok && at < size; at += BLOCK_BYTES) {
    gsize part = MIN (size - at, BLOCK_BYTES);
    memcpy (ferry->block->data, from + at, part);
    ok = device->ops->copy (device, queue, to + at, ferry->block->data, part, GG_COPY_UP, error) &&
         await (ferry, queue, error);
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
gg_ferry_down (GgFerry *ferry, GgQueue *queue, const GgRows *to, gboolean is_pinned,
               const guint8 *from, GError **error)
{
  GgDevice *device = ferry->device;
  gsize size = to->row_bytes * to->n_rows;
  gboolean ok = equip (ferry, !is_pinned, error);

  if (ok && is_pinned)
    return (to->n_rows == 1
                ? device->ops->copy (device, queue, to->data, from, size, GG_COPY_DOWN, error)
                : device->ops->copy_rows (device, queue, to->data, to->stride, from, to->row_bytes,
                                          to->n_rows, error)) &&
           await (ferry, queue, error);

  for (gsize at = 0; ok && at < size; at += BLOCK_BYTES) {
    gsize part = MIN (size - at, BLOCK_BYTES);
    ok = device->ops->copy (device, queue, ferry->block->data, from + at, part, GG_COPY_DOWN,
                            error) &&
         await (ferry, queue, error);
    if (ok)
      gg_rows_fill (to, at, ferry->block->data, part);
  }
  return ok;
}
