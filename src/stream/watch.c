#include "stream/watch.h"

#include "base/clock.h"
#include "base/lock.h"

/* Time is counted in ticks, so that a process that was suspended or in a debugger has not overrun.
 */
#define TICKS_PER_LIMIT 8

void
gg_watch_init (GgWatch *watch, gint64 limit_us, GgOverrunFunc on_overrun, gpointer data)
{
  *watch = (GgWatch){.limit_us = limit_us, .on_overrun = on_overrun, .data = data};
  g_mutex_init (&watch->lock);
  g_cond_init (&watch->changed);
}

/* Sleeps for good after a tick without a stage, so an idle stream costs nothing. */
static const char *
wait_for_overrun (GgWatch *watch)
{
  GG_HOLD (&watch->lock);

  while (!watch->is_closing) {
    while (!watch->is_busy && !watch->is_closing)
      g_cond_wait (&watch->changed, &watch->lock);
    gint64 tick_us = gg_deadline_us (watch->limit_us / TICKS_PER_LIMIT + 1);
    while (!watch->is_closing && g_cond_wait_until (&watch->changed, &watch->lock, tick_us))
      ;

    watch->is_busy = FALSE;
    for (int post = 0; post < GG_N_POSTS && !watch->is_closing; post++) {
      watch->is_busy |= watch->stages[post] != NULL;
      if (watch->stages[post] != NULL && ++watch->n_ticks[post] > TICKS_PER_LIMIT)
        return watch->stages[watch->stages[GG_POST_DEVICE] != NULL ? GG_POST_DEVICE : post];
    }
  }
  return NULL;
}

static gpointer
keep_watch (gpointer data)
{
  GgWatch *watch = data;
  const char *stage = wait_for_overrun (watch);

  if (stage != NULL)
    watch->on_overrun (watch->data, stage);
  return NULL;
}

void
gg_watch_post (GgWatch *watch, GgPost post, const char *stage)
{
  GG_HOLD (&watch->lock);

  watch->stages[post] = stage;
  watch->n_ticks[post] = 0;
  if (stage == NULL || watch->is_busy || watch->is_closing || watch->limit_us < 0)
    return;
  watch->is_busy = TRUE;
  if (watch->thread == NULL)
    watch->thread = g_thread_new ("gg-stage-watch", keep_watch, watch);
  g_cond_signal (&watch->changed);
}

void
gg_watch_close (GgWatch *watch)
{
  g_mutex_lock (&watch->lock);
  watch->is_closing = TRUE;
  g_cond_signal (&watch->changed);
  GThread *thread = g_steal_pointer (&watch->thread);
  g_mutex_unlock (&watch->lock);
  if (thread != NULL)
    g_thread_join (thread);
}

void
gg_watch_clear (GgWatch *watch)
{
  g_cond_clear (&watch->changed);
  g_mutex_clear (&watch->lock);
}
