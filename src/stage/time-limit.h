/* GgTimeLimit: a thread that notices a stage that overruns. Neither the thread that calls the stage
 * nor the one that waits for its kernels can. It never calls the device. */
#pragma once

#include <glib.h>

/* Where a stage can be stuck. The first is blamed first, as it can hold up the other. */
typedef enum {
  GG_SIDE_DEVICE,
  GG_SIDE_HOST,
  GG_N_SIDES
} GgSide;

typedef void (*GgOverrunFunc) (gpointer data, const char *stage);

typedef struct {
  gint64 limit_us; /* negative for none */
  GgOverrunFunc on_overrun;
  gpointer data;

  GMutex lock; /* guards the rest */
  GCond changed;
  GThread *thread; /* from the first stage on */
  gboolean is_busy, is_closing;
  const char *stages[GG_N_SIDES];
  guint n_ticks[GG_N_SIDES];
} GgTimeLimit;

/* `on_overrun` is called at most once, on the limit's own thread. */
void gg_time_limit_init (GgTimeLimit *limit, gint64 limit_us, GgOverrunFunc on_overrun,
                         gpointer data);

/* Says which stage begins to run on that side, by a name that stays valid; NULL for none. */
void gg_time_limit_follow (GgTimeLimit *limit, GgSide side, const char *stage);

/* Joins the thread. Later stages are not timed. */
void gg_time_limit_close (GgTimeLimit *limit);
void gg_time_limit_clear (GgTimeLimit *limit);
