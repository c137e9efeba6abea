#include "backend/pins.h"

#include "base/error.h"
#include "base/lock.h"
#include "memory/budget.h"

struct GgPin {
  GgDevice *device;
  guint8 *data;
  gsize size;
  guint refs;
  gboolean is_ours; /* to unpin */
  GError *failure;
};

/* The first is held while memory is pinned or unpinned, which frames must not wait for. */
static GMutex change_lock, table_lock;
static GList *table;

static gboolean
covers (const GgPin *pin, const GgDevice *device, const guint8 *data, gsize size)
{
  return pin->device->ops == device->ops && data >= pin->data && size <= pin->size &&
         (gsize) (data - pin->data) <= pin->size - size;
}

GgPin *
gg_pin_find (GgDevice *device, gconstpointer data, gsize size, char **why_not)
{
  GG_HOLD (&table_lock);
  const char *reason = "It does not lie within one range given to gg_source_register_memory()";

  for (GList *at = table; at != NULL; at = at->next) {
    GgPin *pin = at->data;
    if (covers (pin, device, data, size) && pin->failure != NULL) {
      reason = pin->failure->message;
    } else if (covers (pin, device, data, size)) {
      pin->refs++;
      return pin;
    }
  }
  if (why_not != NULL)
    *why_not = g_strdup (reason);
  return NULL;
}

gboolean
gg_pin_exists (GgDevice *device, gconstpointer data, gsize size)
{
  GG_HOLD (&table_lock);

  for (GList *at = table; at != NULL; at = at->next)
    if (covers (at->data, device, data, size) && ((GgPin *) at->data)->failure == NULL)
      return TRUE;
  return FALSE;
}

static gboolean
overlaps_one_of_ours (const GgPin *added)
{
  GG_HOLD (&table_lock);

  for (GList *at = table; at != NULL; at = at->next) {
    const GgPin *pin = at->data;
    if (pin->is_ours && pin->data < added->data + added->size &&
        added->data < pin->data + pin->size)
      return TRUE;
  }
  return FALSE;
}

static gboolean
lock_pages (GgPin *pin, GError **error)
{
  GgDevice *device = pin->device;

  if (overlaps_one_of_ours (pin))
    return gg_fail (error, GG_ERROR_BUSY, "Another source has registered a part of it");
  if (device->ops->is_pinned (device, pin->data) &&
      device->ops->is_pinned (device, pin->data + pin->size - 1))
    return TRUE;
  if (device->memory != GG_MEMORY_REGISTERED)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "This GPU cannot register host memory");
  if (!gg_budget_reserve (pin->size, error))
    return FALSE;

  pin->is_ours = device->ops->pin (device, pin->data, pin->size, error);
  if (!pin->is_ours)
    gg_budget_release (pin->size);
  return pin->is_ours;
}

static gpointer
pin_range (gpointer device, gpointer data, gsize size)
{
  GG_HOLD (&change_lock);
  GgPin *pin = gg_pin_find (device, data, size, NULL);
  if (pin != NULL)
    return pin;

  pin = g_new (GgPin, 1);
  *pin = (GgPin){.device = gg_device_ref (device), .data = data, .size = size, .refs = 1};
  lock_pages (pin, &pin->failure);
  g_mutex_lock (&table_lock);
  table = g_list_prepend (table, pin);
  g_mutex_unlock (&table_lock);
  return pin;
}

/* With `may_be_last`, the last reference takes the pin off the table; without, it is not dropped.
 * TRUE if this was the last. */
static gboolean
drop_reference (GgPin *pin, gboolean may_be_last)
{
  GG_HOLD (&table_lock);

  if (pin->refs > 1) {
    pin->refs--;
    return FALSE;
  }
  if (may_be_last)
    table = g_list_remove (table, pin);
  return TRUE;
}

void
gg_pin_unref (GgPin *pin)
{
  if (!drop_reference (pin, FALSE))
    return;
  GG_HOLD (&change_lock);
  if (!drop_reference (pin, TRUE))
    return;

  if (pin->is_ours) {
    pin->device->ops->unpin (pin->device, pin->data);
    gg_budget_release (pin->size);
  }
  gg_device_unref (pin->device);
  g_clear_error (&pin->failure);
  g_free (pin);
}

GgPinner
gg_pinner_new (GgDevice *device)
{
  return (GgPinner){gg_device_ref (device), pin_range, (GDestroyNotify) gg_pin_unref,
                    (GDestroyNotify) gg_device_unref};
}
