#include "memory/ranges.h"

#include "base/error.h"
#include "base/lock.h"

typedef struct {
  guint8 *data;
  gsize size;
  gpointer pin;
} Range;

void
gg_ranges_init (GgRanges *ranges)
{
  g_mutex_init (&ranges->lock);
  ranges->list = g_array_new (FALSE, FALSE, sizeof (Range));
}

gboolean
gg_ranges_are_empty (GgRanges *ranges)
{
  GG_HOLD (&ranges->lock);
  return ranges->list->len == 0;
}

static void
remove_at (GgRanges *ranges, guint index)
{
  gpointer pin = g_array_index (ranges->list, Range, index).pin;

  if (pin != NULL)
    ranges->pinner.unpin (pin);
  g_array_remove_index_fast (ranges->list, index);
}

void
gg_ranges_clear (GgRanges *ranges)
{
  while (ranges->list->len > 0)
    remove_at (ranges, 0);
  if (ranges->pinner.device != NULL)
    ranges->pinner.unref_device (ranges->pinner.device);
  g_array_unref (ranges->list);
  g_mutex_clear (&ranges->lock);
}

static void
pin_all (GgRanges *ranges)
{
  for (guint i = 0; ranges->pinner.device != NULL && i < ranges->list->len; i++) {
    Range *range = &g_array_index (ranges->list, Range, i);
    if (range->pin == NULL)
      range->pin = ranges->pinner.pin (ranges->pinner.device, range->data, range->size);
  }
}

gboolean
gg_ranges_add (GgRanges *ranges, gpointer data, gsize size, GError **error)
{
  GG_HOLD (&ranges->lock);
  Range added = {data, size, NULL};

  if (data == NULL || size == 0 || size > G_MAXSIZE - (gsize) data)
    return gg_fail (error, GG_ERROR_INVALID, "Cannot register %zu bytes at %p", size, data);
  if (ranges->list->len == GG_MAX_RANGES)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "A source takes %d ranges of memory; register neighbours as one",
                    GG_MAX_RANGES);
  for (guint i = 0; i < ranges->list->len; i++) {
    const Range *range = &g_array_index (ranges->list, Range, i);
    if (range->data < added.data + size && added.data < range->data + range->size)
      return gg_fail (error, GG_ERROR_INVALID,
                      "The memory at %p overlaps the %zu bytes registered at %p", data, range->size,
                      (gpointer) range->data);
  }
  g_array_append_val (ranges->list, added);
  pin_all (ranges);
  return TRUE;
}

gboolean
gg_ranges_remove (GgRanges *ranges, gpointer data, GError **error)
{
  GG_HOLD (&ranges->lock);

  for (guint i = 0; i < ranges->list->len; i++)
    if (g_array_index (ranges->list, Range, i).data == data) {
      remove_at (ranges, i);
      return TRUE;
    }
  return gg_fail (error, GG_ERROR_NOT_FOUND, "No registered memory begins at %p", data);
}

void
gg_ranges_pin_with (GgRanges *ranges, const GgPinner *pinner)
{
  GG_HOLD (&ranges->lock);

  if (ranges->pinner.device != NULL)
    ranges->pinner.unref_device (ranges->pinner.device);
  ranges->pinner = *pinner;
  pin_all (ranges);
}
