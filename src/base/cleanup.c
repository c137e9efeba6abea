#include "base/cleanup.h"

#include "platform/system.h"

#include <unistd.h>

typedef struct {
  GDestroyNotify func;
  gpointer data;
} Chore;

static GMutex lock;
static GCond idle;
static guint n_chores;
static pid_t owner;
static gboolean may_hang;

static gpointer
do_chore (gpointer data)
{
  Chore *chore = data;

  chore->func (chore->data);
  g_free (chore);

  g_mutex_lock (&lock);
  if (--n_chores == 0)
    g_cond_broadcast (&idle);
  g_mutex_unlock (&lock);
  return NULL;
}

/* Without this, exit() would leave cameras streaming and unload CUDA under a running cudaFree. A
 * dead camera, which takes longer to give up on, is not waited for. */
static void
wait_at_exit (void)
{
  /* A forked child has the count but not the threads. */
  if (getpid () == owner)
    gg_cleanup_wait_briefly ();
}

void
gg_cleanup_later (GDestroyNotify func, gpointer data)
{
  Chore *chore = g_new (Chore, 1);
  *chore = (Chore){func, data};

  g_mutex_lock (&lock);
  if (owner == 0 && gg_call_at_exit (wait_at_exit))
    owner = getpid ();
  n_chores++;
  g_mutex_unlock (&lock);

  /* A thread each, so that one dead camera holds up nothing else. */
  g_thread_unref (g_thread_new ("gg-cleanup", do_chore, chore));
}

void
gg_wait_for_cleanup (void)
{
  g_mutex_lock (&lock);
  while (n_chores > 0 && !may_hang)
    g_cond_wait (&idle, &lock);
  gboolean is_idle = n_chores == 0;
  g_mutex_unlock (&lock);
  if (!is_idle)
    gg_cleanup_wait_briefly ();
}

void
gg_cleanup_expect_hangs (void)
{
  g_mutex_lock (&lock);
  may_hang = TRUE;
  g_cond_broadcast (&idle);
  g_mutex_unlock (&lock);
}

void
gg_cleanup_wait_briefly (void)
{
  gint64 deadline_us = g_get_monotonic_time () + 2 * G_TIME_SPAN_SECOND;

  g_mutex_lock (&lock);
  while (n_chores > 0 && g_cond_wait_until (&idle, &lock, deadline_us))
    ;
  g_mutex_unlock (&lock);
}
