#include "base/condition.h"

#include "base/clock.h"

void
gg_condition_init (GgCondition *condition)
{
  *condition = (GgCondition){0};
  g_cond_init (&condition->cond);
}

void
gg_condition_clear (GgCondition *condition)
{
  g_cond_clear (&condition->cond);
}

void
gg_condition_signal (GgCondition *condition)
{
  g_atomic_int_inc (&condition->n_signals);
  if (g_atomic_int_get (&condition->n_sleepers) > 0)
    g_cond_broadcast (&condition->cond);
}

gboolean
gg_condition_sleep (GgCondition *condition, GMutex *lock, gint64 deadline_us)
{
  g_atomic_int_inc (&condition->n_sleepers);
  gboolean is_in_time =
      g_cond_wait_until (&condition->cond, lock, MIN (deadline_us, gg_deadline_us (-1)));
  g_atomic_int_add (&condition->n_sleepers, -1);
  return is_in_time;
}

gboolean
gg_condition_spin (GgCondition *condition, GMutex *lock, gint64 deadline_us)
{
  gint n_signals = g_atomic_int_get (&condition->n_signals);
  gboolean is_in_time = TRUE;

  g_mutex_unlock (lock);
  while (g_atomic_int_get (&condition->n_signals) == n_signals &&
         (is_in_time = g_get_monotonic_time () < deadline_us))
    ;
  /* Whoever signalled may still hold the lock, and waiting for it would be a sleep. */
  for (int i = 0; i < 10000; i++)
    if (g_mutex_trylock (lock))
      return is_in_time;
  g_mutex_lock (lock);
  return is_in_time;
}
