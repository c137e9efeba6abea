/* Several cores for one job. */
#include "backend/cpu/device.h"
#include "backend/cpu/runner.h"
#include "support/jobs.h"

#define WIDTH 1200
#define HEIGHT 900

static GgDevice *
open_one_thread (int index G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return gg_cpu_open_variant (gg_cpu_choose_variant (), 1);
}

static GgDevice *
open_four_threads (int index G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return gg_cpu_open_variant (gg_cpu_choose_variant (), 4);
}

START_TEST (results_do_not_depend_on_the_number_of_threads)
{
  static const char *const pipelines[] = {
      "output=rgb8",
      "black=3.3 balance=auto window=auto gamma=srgb output=nv12",
      "average=2 stats=on rotate=90 resize=301x333 fit=letterbox output=chw32f",
      "undistort=900,900,600,450,-0.1,0.02,0,0 tiles=600x500+20 demosaic=bin2",
      "demosaic=neural crop=200x150+1+1",
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  guint8 *samples = g_malloc (WIDTH * HEIGHT);
  g_autoptr (GBytes) payload = g_bytes_new_take (samples, WIDTH * HEIGHT);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    samples[i] = (guint8) g_rand_int (random);
  for (gsize i = 0; i < G_N_ELEMENTS (pipelines); i++) {
    g_auto (Result) one =
        run_job (open_one_thread, pipelines[i], "BayerRG8", WIDTH, HEIGHT, 0, payload);
    g_auto (Result) four =
        run_job (open_four_threads, pipelines[i], "BayerRG8", WIDTH, HEIGHT, 0, payload);

    REQUIRE (memcmp (one.output.data, four.output.data, one.job.write.size) == 0,
             "%s: the images differ", pipelines[i]);
    REQUIRE (memcmp ((const guint8 *) &one.statistics, (const guint8 *) &four.statistics,
                     sizeof (GgStatistics)) == 0,
             "%s: the statistics differ", pipelines[i]);
  }
}
END_TEST

#define N_PARTS 3

static struct {
  GMutex lock;
  GCond joined;
  int n_arrived;
  gpointer rooms[N_PARTS];
  GThread *threads[N_PARTS];
} meeting;

static int
count_parts (const GgJob *job G_GNUC_UNUSED)
{
  return N_PARTS;
}

static void
note_part (const GgJob *job G_GNUC_UNUSED, int part, void *room)
{
  meeting.rooms[part] = room;
  meeting.threads[part] = g_thread_self ();
}

/* Returns only if all parts run at once. */
static void
meet (const GgJob *job, int part, void *room)
{
  note_part (job, part, room);
  g_mutex_lock (&meeting.lock);
  meeting.n_arrived++;
  g_cond_broadcast (&meeting.joined);
  while (meeting.n_arrived < N_PARTS)
    g_cond_wait (&meeting.joined, &meeting.lock);
  g_mutex_unlock (&meeting.lock);
}

START_TEST (parts_run_at_once_and_each_in_a_room_of_its_own)
{
  GgTeam *team = gg_team_new (N_PARTS, 100);

  for (int round = 0; round < 50; round++) {
    /* Helpers that are too late for this pass must not be missing from the next. */
    gg_team_run (team, &(GgCpuPass){count_parts, note_part}, NULL, N_PARTS);
    meeting.n_arrived = 0;
    gg_team_run (team, &(GgCpuPass){count_parts, meet}, NULL, N_PARTS);
    for (int i = 0; i < N_PARTS; i++)
      ck_assert (meeting.rooms[i] != meeting.rooms[(i + 1) % N_PARTS] &&
                 (guintptr) meeting.rooms[i] % GG_ROOM_ALIGNMENT == 0);
  }
  gg_team_free (team);
}
END_TEST

START_TEST (small_work_stays_on_the_calling_thread)
{
  GgTeam *team = gg_team_new (N_PARTS, 100);

  gg_team_run (team, &(GgCpuPass){count_parts, note_part}, NULL, 0);
  for (int i = 0; i < N_PARTS; i++)
    ck_assert (meeting.threads[i] == g_thread_self ());
  gg_team_free (team);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, results_do_not_depend_on_the_number_of_threads,
           parts_run_at_once_and_each_in_a_room_of_its_own, small_work_stays_on_the_calling_thread)
