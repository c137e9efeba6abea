#include "rig/clock.h"

#include <math.h>
#include <string.h>

#define BUCKET_NS 5e8

/* With fewer, one late sample could pass for drift. */
#define POINTS_FOR_DRIFT 5

/* Several times what a poor crystal does. */
#define MAX_SLOPE 5e-4

/* A sample this far beyond what its delay explains shows that the clock has been set. */
#define STEP_NS 2000000

/* What is assumed of a delay that is unknown. */
#define LONG_DELAY_NS 100000000

gint64
gg_clock_to_host_ns (const GgClock *clock, guint64 camera_ns)
{
  double time = (double) (gint64) (camera_ns - clock->camera_origin_ns);
  return clock->host_origin_ns +
         (gint64) CLAMP (time + clock->lag + clock->slope * time, -1e18, 1e18);
}

static double
find_slope_between (const GgClockPoint *a, const GgClockPoint *b)
{
  return (b->lag - a->lag) / (b->time - a->time);
}

/* Of the lines under all points, the one nearest to them is the edge of their lower hull that
 * passes under their middle. */
static double
find_slope (const GgClock *clock)
{
  const GgClockPoint *points = clock->points, *end = points + clock->n_points;
  double middle = (points->time + end[-1].time) / 2, slope = 0;

  for (const GgClockPoint *corner = points; corner->time <= middle && corner + 1 < end;) {
    const GgClockPoint *next = corner + 1;
    for (const GgClockPoint *other = next + 1; other < end; other++)
      if (find_slope_between (corner, other) < find_slope_between (corner, next))
        next = other;
    slope = find_slope_between (corner, next);
    corner = next;
  }
  return CLAMP (slope, -MAX_SLOPE, MAX_SLOPE);
}

static void
fit (GgClock *clock)
{
  clock->slope = clock->n_points >= POINTS_FOR_DRIFT ? find_slope (clock) : 0;
  clock->lag = INFINITY;
  for (guint i = 0; i < clock->n_points; i++)
    clock->lag = MIN (clock->lag, clock->points[i].lag - clock->slope * clock->points[i].time);
}

static gboolean
is_same_clock (const GgClock *clock, guint64 camera_ns, gint64 earliest_ns, gint64 latest_ns)
{
  if (clock->n_points == 0 || camera_ns < clock->last_camera_ns)
    return FALSE;
  gint64 expected_ns = gg_clock_to_host_ns (clock, camera_ns);
  return expected_ns + STEP_NS >= earliest_ns &&
         expected_ns - clock->least_delay_ns - STEP_NS <= latest_ns;
}

void
gg_clock_add (GgClock *clock, guint64 camera_ns, gint64 earliest_ns, gint64 latest_ns)
{
  if (!is_same_clock (clock, camera_ns, earliest_ns, latest_ns))
    *clock = (GgClock){.camera_origin_ns = camera_ns,
                       .host_origin_ns = latest_ns,
                       .least_delay_ns = LONG_DELAY_NS};
  if (earliest_ns != G_MININT64)
    clock->least_delay_ns = MIN (clock->least_delay_ns, latest_ns - earliest_ns);
  clock->last_camera_ns = camera_ns;

  double time = (double) (camera_ns - clock->camera_origin_ns);
  GgClockPoint point = {time, (double) (latest_ns - clock->host_origin_ns) - time};
  GgClockPoint *last = clock->n_points > 0 ? &clock->points[clock->n_points - 1] : NULL;
  if (last != NULL && floor (last->time / BUCKET_NS) == floor (time / BUCKET_NS)) {
    if (point.lag >= last->lag)
      return;
    clock->n_points--;
  } else if (clock->n_points == GG_CLOCK_BUCKETS) {
    memmove (clock->points, clock->points + 1, --clock->n_points * sizeof point);
  }
  clock->points[clock->n_points++] = point;
  fit (clock);
}
