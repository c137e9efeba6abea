/* The time from one frame to the next, as a camera has lately kept it. */
#pragma once

#include <glib.h>

/* A whole number of turns for a sequencer with up to six exposures. */
#define GG_PACE_PERIODS 60

/* All zeros is an unknown pace. */
typedef struct {
  guint64 periods_ns[GG_PACE_PERIODS];
  guint64 n_added;
} GgPace;

void gg_pace_add (GgPace *pace, guint64 period_ns);

/* The mean of the latest periods, without pauses; 0 if there are none. */
double gg_pace_get_period_ns (const GgPace *pace);
