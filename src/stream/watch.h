/* GgWatch: notices a stage that overruns its time limit. Neither the thread that calls the stage
 * nor the one that waits for its kernels can, and the watch itself never calls the device. */
#pragma once

#include <glib.h>

/* Where a stage can be stuck. The first is blamed first, as it can hold up the other. */
typedef enum {
  GG_POST_DEVICE,
  GG_POST_HOST,
  GG_N_POSTS
} GgPost;

typedef void (*GgOverrunFunc) (gpointer data, const char *stage);

typedef struct {
  gint64 limit_us; /* negative for none */
  GgOverrunFunc on_overrun;
  gpointer data;

  GMutex lock;
  GCond changed;
  GThread *thread; /* from the first post on */
  gboolean is_busy, is_closing;
  const char *stages[GG_N_POSTS];
  guint n_ticks[GG_N_POSTS];
} GgWatch;

/* `on_overrun` is called at most once, on the watch's thread. */
void gg_watch_init (GgWatch *watch, gint64 limit_us, GgOverrunFunc on_overrun, gpointer data);

/* Says which stage begins to run there, by a name that stays valid; NULL for none. */
void gg_watch_post (GgWatch *watch, GgPost post, const char *stage);

/* Joins the thread. Later posts do nothing. */
void gg_watch_close (GgWatch *watch);
void gg_watch_clear (GgWatch *watch);
