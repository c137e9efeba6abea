/* GgClock: a camera's clock against the host's, from moments at which the host knows that the
 * camera's had reached some time. Delays only ever make such a moment later, so the line under the
 * earliest of them is the estimate. Not thread-safe. */
#pragma once

#include <glib.h>

#define GG_CLOCK_BUCKETS 64

typedef struct {
  double time, lag; /* nanoseconds from the origin: the camera's, and the host's minus that */
} GgClockPoint;

typedef struct {
  guint64 camera_origin_ns, last_camera_ns;
  gint64 host_origin_ns, least_delay_ns;
  GgClockPoint points[GG_CLOCK_BUCKETS]; /* the earliest of each half second */
  guint n_points;                        /* 0 while nothing is known */
  double lag, slope;
} GgClock;

/* The camera's clock read `camera_ns` between these times; the first is G_MININT64 if unknown. A
 * sample that cannot be of the same clock, as after a reset, starts the estimate anew. */
void gg_clock_add (GgClock *clock, guint64 camera_ns, gint64 earliest_ns, gint64 latest_ns);

gint64 gg_clock_to_host_ns (const GgClock *clock, guint64 camera_ns);
