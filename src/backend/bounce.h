/* GgBounce: copies between the device and the application's memory, and waits for them. Memory that
 * is not pinned goes through a small pinned bounce buffer: CUDA's own path for that refuses a range
 * that is pinned in part. For one thread at a time. */
#pragma once

#include "backend/block.h"

typedef struct {
  GgDevice *device;
  GgEventFlags flags;
  GgEvent *event; /* these two from their first use on */
  GgBlock *block;
} GgBounce;

/* Rows in host memory. */
typedef struct {
  guint8 *data;
  gsize stride, row_bytes, n_rows;
} GgRows;

void gg_bounce_clear (GgBounce *bounce);

gboolean gg_bounce_up (GgBounce *bounce, GgQueue *queue, guint8 *to, const guint8 *from, gsize size,
                       GError **error);
gboolean gg_bounce_down (GgBounce *bounce, GgQueue *queue, const GgRows *to, gboolean is_pinned,
                         const guint8 *from, GError **error);

/* Copies `size` bytes to their places, where they are those from `offset` on of rows without gaps.
 */
void gg_rows_fill (const GgRows *rows, gsize offset, const guint8 *from, gsize size);
