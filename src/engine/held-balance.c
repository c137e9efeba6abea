#include "engine/held-balance.h"

#include <string.h>

GgHeldBalance *
gg_held_balance_new (const GgPipeline *pipeline)
{
  return pipeline->settings[GG_KEY_BALANCE].keyword == GG_BALANCE_ONCE
             ? g_atomic_rc_box_new0 (GgHeldBalance)
             : NULL;
}

void
gg_held_balance_apply (const GgHeldBalance *held, GgJob *job)
{
  if (held == NULL || !g_atomic_int_get (&held->is_held))
    return;
  memcpy (job->correction.balance, held->gains, sizeof held->gains);
  job->correction.auto_balance = NULL;
}

gboolean
gg_held_balance_awaits (const GgHeldBalance *held, const GgImage *image)
{
  return held != NULL && !g_atomic_int_get (&held->is_held) && image->statistics != NULL;
}

void
gg_held_balance_take (GgHeldBalance *held, const GgImage *image)
{
  for (int c = 0; c < 3; c++)
    if (image->statistics->channels[c].sum <= 0)
      return;
  memcpy (held->gains, image->statistics->balance, sizeof held->gains);
  g_atomic_int_set (&held->is_held, TRUE);
}
