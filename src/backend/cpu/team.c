#include "backend/cpu/team.h"

#include "base/lock.h"
#include "memory/pages.h"

struct GgTeam {
  guint n_threads;
  gsize room_bytes;
  guint8 *rooms;

  GMutex turn;
  GThreadPool *pool;

  /* These stay as they are while any thread works. */
  const GgCpuPass *pass;
  const GgJob *job;
  int n_parts;
  int next_part; /* atomic */

  GMutex lock;
  GCond all_left;
  guint n_called;  /* helpers that the pool has yet to wake */
  guint n_places;  /* for more helpers in this pass */
  guint n_working; /* helpers */
};

GgTeam *
gg_team_new (guint n_threads, gsize room_bytes)
{
  GgTeam *team = g_new0 (GgTeam, 1);

  team->n_threads = n_threads;
  team->room_bytes = gg_round_up (room_bytes, GG_ROOM_ALIGNMENT);
  team->rooms = g_malloc (n_threads * team->room_bytes + GG_ROOM_ALIGNMENT);
  g_mutex_init (&team->turn);
  g_mutex_init (&team->lock);
  g_cond_init (&team->all_left);
  return team;
}

void
gg_team_free (GgTeam *team)
{
  if (team->pool != NULL)
    g_thread_pool_free (team->pool, TRUE, TRUE);
  /* Shows ThreadSanitizer that a late helper has left. */
  g_mutex_lock (&team->lock);
  g_mutex_unlock (&team->lock);
  g_cond_clear (&team->all_left);
  g_mutex_clear (&team->lock);
  g_mutex_clear (&team->turn);
  g_free (team->rooms);
  g_free (team);
}

static void
work (GgTeam *team, guint place)
{
  guint8 *room =
      team->rooms + -(guintptr) team->rooms % GG_ROOM_ALIGNMENT + place * team->room_bytes;

  for (int part; (part = g_atomic_int_add (&team->next_part, 1)) < team->n_parts;)
    team->pass->run_part (team->job, part, room);
}

/* Nobody waits for a helper that wakes late: it finds no place, or one in a later pass. */
static void
help (gpointer data, gpointer unused G_GNUC_UNUSED)
{
  GgTeam *team = data;
  GG_HOLD (&team->lock);

  team->n_called--;
  if (team->n_places == 0)
    return;
  guint place = team->n_places--;
  team->n_working++;
  g_mutex_unlock (&team->lock);
  work (team, place);
  g_mutex_lock (&team->lock);
  if (--team->n_working == 0)
    g_cond_signal (&team->all_left);
}

/* The pool is exclusive, so that its threads have the stream's CPUs and not another pool's. If the
 * system has no thread to spare, the caller does more of the work. */
static void
call_helpers (GgTeam *team, guint n_helpers)
{
  GG_HOLD (&team->lock);

  if (team->pool == NULL)
    team->pool = g_thread_pool_new (help, NULL, (int) team->n_threads - 1, TRUE, NULL);
  team->n_places = n_helpers;
  for (; team->pool != NULL && team->n_called < n_helpers; team->n_called++)
    g_thread_pool_push (team->pool, team, NULL);
}

static void
wait_for_helpers (GgTeam *team)
{
  GG_HOLD (&team->lock);

  team->n_places = 0;
  while (team->n_working > 0)
    g_cond_wait (&team->all_left, &team->lock);
}

void
gg_team_run (GgTeam *team, const GgCpuPass *pass, const GgJob *job, gsize n_threads_wanted)
{
  GG_HOLD (&team->turn);

  team->pass = pass;
  team->job = job;
  team->n_parts = pass->count_parts (job);
  team->next_part = 0;

  gsize n_threads = MIN (n_threads_wanted, MIN (team->n_threads, (guint) team->n_parts));
  if (n_threads > 1)
    call_helpers (team, (guint) n_threads - 1);
  work (team, 0);
  wait_for_helpers (team);
}
