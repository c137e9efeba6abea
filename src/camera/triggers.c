#include "camera/triggers.h"

/* How long after a trigger the exposure may begin before a later trigger is the likelier cause. */
#define REACTION_NS 1000000

static GgTrigger *
get (GgTriggers *triggers, guint place)
{
  return &triggers->pending[(triggers->first + place) % GG_MAX_PENDING_TRIGGERS];
}

static void
drop_oldest (GgTriggers *triggers)
{
  triggers->first++;
  triggers->count--;
}

void
gg_triggers_add (GgTriggers *triggers, guint64 number, gint64 earliest_ns)
{
  if (triggers->count == GG_MAX_PENDING_TRIGGERS)
    drop_oldest (triggers);
  *get (triggers, triggers->count++) = (GgTrigger){number, earliest_ns, 0};
}

void
gg_triggers_confirm (GgTriggers *triggers, guint64 number, gint64 latest_ns)
{
  if (triggers->count > 0 && get (triggers, triggers->count - 1)->number == number)
    get (triggers, triggers->count - 1)->latest_ns = latest_ns;
}

guint64
gg_triggers_match (GgTriggers *triggers, guint64 timestamp_ns, guint64 n_lost)
{
  gint64 exposed_ns = (gint64) MIN (timestamp_ns, G_MAXINT64);

  while (triggers->count > 1 && get (triggers, 1)->earliest_ns <= exposed_ns) {
    gint64 latest_ns = get (triggers, 0)->latest_ns;
    if (n_lost == 0 && (latest_ns == 0 || exposed_ns - REACTION_NS < latest_ns))
      break;
    n_lost -= n_lost > 0;
    drop_oldest (triggers);
  }
  if (triggers->count == 0 || get (triggers, 0)->earliest_ns > exposed_ns)
    return 0;

  guint64 number = get (triggers, 0)->number;
  drop_oldest (triggers);
  return number;
}
