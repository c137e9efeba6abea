#include "stage/time-limit.h"

#include "base/clock.h"
#include "base/lock.h"

/* Time is counted in ticks, so that a process that was suspended or in a debugger has not overrun.
 */
#define TICKS_PER_LIMIT 8

void
gg_time_limit_init (GgTimeLimit *limit, gint64 limit_us, GgOverrunFunc on_overrun, gpointer data)
{
  *limit = (GgTimeLimit){.limit_us = limit_us, .on_overrun = on_overrun, .data = data};
  g_mutex_init (&limit->lock);
  g_cond_init (&limit->changed);
}

/* Sleeps for good after a tick without a stage, so an idle stream costs nothing. */
static const char *
wait_for_overrun (GgTimeLimit *limit)
{
  GG_HOLD (&limit->lock);

  while (!limit->is_closing) {
    while (!limit->is_busy && !limit->is_closing)
      g_cond_wait (&limit->changed, &limit->lock);
    gint64 tick_us = gg_deadline_us (limit->limit_us / TICKS_PER_LIMIT + 1);
    while (!limit->is_closing && g_cond_wait_until (&limit->changed, &limit->lock, tick_us))
      ;

    limit->is_busy = FALSE;
    for (int side = 0; side < GG_N_SIDES && !limit->is_closing; side++) {
      limit->is_busy |= limit->stages[side] != NULL;
      if (limit->stages[side] != NULL && ++limit->n_ticks[side] > TICKS_PER_LIMIT)
        return limit->stages[limit->stages[GG_SIDE_DEVICE] != NULL ? GG_SIDE_DEVICE : side];
    }
  }
  return NULL;
}

static gpointer
enforce (gpointer data)
{
  GgTimeLimit *limit = data;
  const char *stage = wait_for_overrun (limit);

  if (stage != NULL)
    limit->on_overrun (limit->data, stage);
  return NULL;
}

void
gg_time_limit_follow (GgTimeLimit *limit, GgSide side, const char *stage)
{
  GG_HOLD (&limit->lock);

  limit->stages[side] = stage;
  limit->n_ticks[side] = 0;
  if (stage == NULL || limit->is_busy || limit->is_closing || limit->limit_us < 0)
    return;
  limit->is_busy = TRUE;
  if (limit->thread == NULL)
    limit->thread = g_thread_new ("gg-stage-limit", enforce, limit);
  g_cond_signal (&limit->changed);
}

void
gg_time_limit_close (GgTimeLimit *limit)
{
  g_mutex_lock (&limit->lock);
  limit->is_closing = TRUE;
  g_cond_signal (&limit->changed);
  GThread *thread = g_steal_pointer (&limit->thread);
  g_mutex_unlock (&limit->lock);
  if (thread != NULL)
    g_thread_join (thread);
}

void
gg_time_limit_clear (GgTimeLimit *limit)
{
  g_cond_clear (&limit->changed);
  g_mutex_clear (&limit->lock);
}
