#include "rig/set.h"

#include "base/lock.h"
#include "frame/batch.h"

struct GgSetStock {
  GMutex lock;
  GQueue spare;
  guint n_streams;
};

GgSetStock *
gg_set_stock_new (guint n_streams)
{
  GgSetStock *stock = g_atomic_rc_box_new0 (GgSetStock);

  g_mutex_init (&stock->lock);
  stock->n_streams = n_streams;
  return stock;
}

static void
clear_stock (gpointer data)
{
  GgSetStock *stock = data;

  while (stock->spare.length > 0)
    g_free (g_queue_pop_head_link (&stock->spare)->data);
  g_mutex_clear (&stock->lock);
}

void
gg_set_stock_unref (GgSetStock *stock)
{
  g_atomic_rc_box_release_full (stock, clear_stock);
}

GgFrameSet *
gg_set_stock_take (GgSetStock *stock)
{
  GG_HOLD (&stock->lock);
  GgFrameSet *set = stock->spare.length > 0
                        ? g_queue_pop_head_link (&stock->spare)->data
                        : g_malloc0 (sizeof (GgFrameSet) + stock->n_streams * sizeof (GgFrame *));

  *set = (GgFrameSet){.link.data = set,
                      .stock = g_atomic_rc_box_acquire (stock),
                      .refs = 1,
                      .count = stock->n_streams};
  return set;
}

GgFrameSet *
gg_frame_set_ref (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, NULL);
  g_atomic_int_inc (&set->refs);
  return set;
}

void
gg_frame_set_unref (GgFrameSet *set)
{
  g_return_if_fail (set != NULL && g_atomic_int_get (&set->refs) > 0);
  if (!g_atomic_int_dec_and_test (&set->refs))
    return;

  GgSetStock *stock = set->stock;
  g_clear_pointer (&set->batch, gg_batch_release_whole);
  for (guint i = 0; i < set->count; i++)
    g_clear_pointer (&set->frames[i], gg_frame_unref);
  g_mutex_lock (&stock->lock);
  g_queue_push_head_link (&stock->spare, &set->link);
  g_mutex_unlock (&stock->lock);
  gg_set_stock_unref (stock);
}

guint
gg_frame_set_get_count (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, 0);
  return set->count;
}

GgFrame *
gg_frame_set_get_frame (GgFrameSet *set, guint index)
{
  g_return_val_if_fail (set != NULL && index < set->count, NULL);
  return set->frames[index];
}

gboolean
gg_frame_set_is_complete (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, FALSE);
  for (guint i = 0; i < set->count; i++)
    if (set->frames[i] == NULL)
      return FALSE;
  return TRUE;
}

void
gg_frame_set_get_mask (GgFrameSet *set, guint8 *mask)
{
  g_return_if_fail (set != NULL && mask != NULL);
  for (guint i = 0; i < set->count; i++)
    mask[i] = set->frames[i] != NULL;
}

gint64
gg_frame_set_get_time_ns (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, 0);
  return set->instant.earliest_ns;
}

guint64
gg_frame_set_get_trigger_number (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, 0);
  return set->instant.trigger_number;
}
