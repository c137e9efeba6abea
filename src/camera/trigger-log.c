#include "camera/trigger-log.h"

#include "base/clock.h"
#include "base/lock.h"

/* How long after a trigger the exposure may begin before a later trigger is the likelier cause. */
#define REACTION_NS 1000000

/* Two crystals drift apart by at most about 100 ppm. */
#define MAX_CLOCK_AGE_NS GG_NS_PER_SECOND
#define DRIFT_DIVISOR 10000

void
gg_trigger_log_empty (GgTriggerLog *log)
{
  GG_HOLD (&log->lock);
  log->count = log->n_burst_frames = 0;
}

void
gg_trigger_log_configure (GgTriggerLog *log, gint64 delay_ns, guint burst)
{
  GG_HOLD (&log->lock);
  log->delay_ns = delay_ns;
  log->burst = burst;
}

void
gg_trigger_log_note_clock (GgTriggerLog *log, const GgClockReading *reading)
{
  GG_HOLD (&log->lock);
  log->clock = *reading;
}

gboolean
gg_trigger_log_needs_clock (GgTriggerLog *log)
{
  GG_HOLD (&log->lock);
  return log->clock.latest_ns == 0 || gg_now_ns () - log->clock.latest_ns >= MAX_CLOCK_AGE_NS;
}

/* A bound on what the camera's clock will read after `ahead_ns`, or 0. */
static gint64
estimate (const GgTriggerLog *log, gboolean is_upper, gint64 ahead_ns)
{
  gint64 age_ns = gg_now_ns () - (is_upper ? log->clock.earliest_ns : log->clock.latest_ns);
  gint64 drift_ns = MAX (age_ns, MAX_CLOCK_AGE_NS) / DRIFT_DIVISOR;

  return log->clock.camera_ns != 0
             ? (gint64) log->clock.camera_ns + age_ns + ahead_ns + (is_upper ? drift_ns : -drift_ns)
             : 0;
}

gint64
gg_trigger_log_get_now_ns (GgTriggerLog *log)
{
  GG_HOLD (&log->lock);
  return estimate (log, FALSE, 0);
}

static GgTrigger *
get (GgTriggerLog *log, guint place)
{
  return &log->pending[(log->first + place) % GG_MAX_PENDING_TRIGGERS];
}

static void
drop_oldest (GgTriggerLog *log)
{
  log->first++;
  log->count--;
}

void
gg_trigger_log_add (GgTriggerLog *log, guint64 number, gint64 due_ns)
{
  GG_HOLD (&log->lock);

  if (log->count == GG_MAX_PENDING_TRIGGERS)
    drop_oldest (log);
  *get (log, log->count++) = (GgTrigger){
      number, due_ns != 0 ? due_ns + log->delay_ns : estimate (log, FALSE, log->delay_ns), 0};
}

void
gg_trigger_log_confirm (GgTriggerLog *log, guint64 number)
{
  GG_HOLD (&log->lock);
  GgTrigger *last = log->count > 0 ? get (log, log->count - 1) : NULL;
  gint64 latest_ns = estimate (log, TRUE, log->delay_ns);

  if (last != NULL && last->number == number)
    last->latest_ns = MAX (latest_ns, last->earliest_ns);
}

guint64
gg_trigger_log_match (GgTriggerLog *log, guint64 timestamp_ns, guint64 n_lost)
{
  GG_HOLD (&log->lock);
  gint64 exposed_ns = (gint64) MIN (timestamp_ns, G_MAXINT64);
  guint burst = MAX (log->burst, 1);

  if (n_lost < log->n_burst_frames) {
    log->n_burst_frames -= (guint) n_lost + 1;
    return 0;
  }
  n_lost -= log->n_burst_frames;
  log->n_burst_frames = 0;
  guint place_in_burst = (guint) (n_lost % burst);

  for (n_lost /= burst; log->count > 1 && get (log, 1)->earliest_ns <= exposed_ns;) {
    gint64 latest_ns = get (log, 0)->latest_ns;
    if (n_lost == 0 && (latest_ns == 0 || burst > 1 || exposed_ns - REACTION_NS < latest_ns))
      break;
    n_lost -= n_lost > 0;
    drop_oldest (log);
  }
  if (log->count == 0 || get (log, 0)->earliest_ns > exposed_ns)
    return 0;

  guint64 number = get (log, 0)->number;
  drop_oldest (log);
  log->n_burst_frames = burst - 1 - place_in_burst;
  return place_in_burst == 0 ? number : 0;
}
