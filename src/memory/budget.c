#include "memory/budget.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "memory/pages.h"

static GMutex lock;
static guint64 chosen_budget;
static guint64 reserved;

static guint64
current_budget (void)
{
  return chosen_budget != 0 ? chosen_budget : gg_get_ram_bytes () / 4;
}

void
gg_set_pinning_budget_bytes (guint64 bytes)
{
  GG_HOLD (&lock);
  chosen_budget = bytes;
}

guint64
gg_get_pinning_budget_bytes (void)
{
  GG_HOLD (&lock);
  return current_budget ();
}

guint64
gg_get_pinned_bytes (void)
{
  GG_HOLD (&lock);
  return reserved;
}

gboolean
gg_budget_reserve (guint64 bytes, GError **error)
{
  /* A stream that was just released may still be giving its share back. */
  if (gg_get_pinned_bytes () + bytes > gg_get_pinning_budget_bytes ())
    gg_cleanup_wait_briefly ();

  GG_HOLD (&lock);
  if (reserved + bytes > current_budget ()) {
    g_autofree char *wanted = g_format_size_full (bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *budget = g_format_size_full (current_budget (), G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *used = g_format_size_full (reserved, G_FORMAT_SIZE_IEC_UNITS);
    return gg_fail (error, GG_ERROR_LIMIT,
                    "Cannot pin %s: the pinning budget is %s, with %s in use; "
                    "use fewer buffers or slots, or raise the budget",
                    wanted, budget, used);
  }
  reserved += bytes;
  return TRUE;
}

void
gg_budget_release (guint64 bytes)
{
  GG_HOLD (&lock);
  reserved -= bytes;
}
