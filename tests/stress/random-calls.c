/* Random sequences of public calls from several threads, while the cameras misbehave. The seed
 * fixes each thread's choices, though not how they interleave. */
#include "stress/world.h"

#include "base/lock.h"
#include "support/recordings.h"
#include "support/stages.h"

#include <gpugrab/flat.h>

#define N_THREADS 4
#define N_STEPS 600

World world;
static _Thread_local GRand *dice;

guint
below (guint limit)
{
  return (guint) g_rand_int_range (dice, 0, (gint32) limit);
}

gpointer
look (Place *place, GBoxedCopyFunc ref)
{
  GG_HOLD (&place->lock);
  return place->object != NULL ? ref (place->object) : NULL;
}

gpointer
swap (Place *place, gpointer object)
{
  GG_HOLD (&place->lock);
  gpointer previous = place->object;

  place->object = object;
  return previous;
}

const char *
new_path (void)
{
  g_autofree char *name = g_strdup_printf ("%d", g_atomic_int_add (&world.n_names, 1));
  return scratch_path (name);
}

static gpointer
act (gpointer seed)
{
  static void (*const actions[]) (void) = {
      use_camera, use_camera_later, inject_fault,     use_feed,      use_feed,
      use_feed,   use_recorder,     configure_stream, drive_stream,  drive_stream,
      take_frame, take_frame,       take_frame,       release_frame, use_rig,
      use_rig,    use_flat,         use_flat,         use_library};

  dice = g_rand_new_with_seed (GPOINTER_TO_UINT (seed));
  for (int step = 0; step < N_STEPS; step++)
    actions[below (G_N_ELEMENTS (actions))]();
  g_clear_pointer (&dice, g_rand_free);
  g_atomic_int_add (&world.n_awaited, -1);
  return NULL;
}

static void
create_world (void)
{
  for (int i = 0; i < N_SOURCES; i++) {
    if (i == FEED || i == REPLAY)
      continue;
    OK (world.simulators[i] = gg_simulator_new (NULL, NULL, &test_error));
    OK (world.sources[i] =
            gg_source_open (gg_simulator_get_address (world.simulators[i]), &test_error));
    set_features (gg_source_get_camera (world.sources[i]),
                  COUNTING "Width=64 Height=48 AcquisitionFrameRate=100");
  }
  world.feed = gg_feed_new (gg_format_parse ("Mono8", NULL), LINE_WIDTH, LINE_HEIGHT, NULL);
  world.sources[FEED] = gg_source_ref (gg_feed_get_source (world.feed));
  OK (world.sources[REPLAY] = open_replay ("take"));
}

/* Sources go first and frames last, as each must outlive the other. */
static void
destroy_world (void)
{
  gg_feed_attach_released (world.feed, NULL, NULL, NULL, NULL);
  gg_feed_unref (world.feed);
  for (int i = 0; i < N_SOURCES; i++)
    g_clear_pointer (&world.sources[i], gg_source_unref);
  for (int i = 0; i < N_STREAMS; i++)
    PUT (&world.streams[i], NULL, gg_stream_unref);
  PUT (&world.rig, NULL, gg_rig_unref);
  PUT (&world.recorder, NULL, gg_recorder_free);
  for (gsize i = 0; i < G_N_ELEMENTS (world.sessions); i++)
    gg_flat_close (world.sessions[i]);
  gg_wait_for_cleanup ();

  PUT (&world.set, NULL, gg_frame_set_unref);
  for (int i = 0; i < N_HELD; i++) {
    g_autoptr (GgFrame) frame = swap (&world.frames[i], NULL);
    if (frame != NULL)
      inspect_frame (frame);
  }
  gg_wait_for_cleanup ();
  for (int i = 0; i < N_SOURCES; i++)
    g_clear_pointer (&world.simulators[i], gg_simulator_free);
  memset (world.is_lent, 0, sizeof world.is_lent);
}

START_TEST (no_sequence_of_calls_crashes_hangs_leaks_or_spoils_a_frame)
{
  const char *rounds = g_getenv ("GPUGRAB_TEST_ROUNDS");

  dice = g_rand_new_with_seed (test_seed ());
  register_test_stages ();
  record_line ("take", 30, 1000);
  for (guint64 n_left = rounds ? g_ascii_strtoull (rounds, NULL, 10) : 1; n_left > 0; n_left--) {
    GThread *threads[N_THREADS];

    create_world ();
    world.n_awaited = N_THREADS;
    for (int i = 0; i < N_THREADS; i++)
      threads[i] = g_thread_new ("actor", act, GUINT_TO_POINTER (below (G_MAXINT))); /* NOLINT */
    while (g_atomic_int_get (&world.n_awaited) > 0)
      idle_briefly ();
    for (int i = 0; i < N_THREADS; i++)
      g_thread_join (threads[i]);
    destroy_world ();
    ck_assert_int_eq (count_live_stages (), 0);
  }
  g_print ("%d frames were checked\n", world.n_checked);
  ck_assert_int_gt (world.n_checked, 20);
  g_rand_free (dice);
}
END_TEST

TEST_MAIN (NEEDS_ISOLATION, no_sequence_of_calls_crashes_hangs_leaks_or_spoils_a_frame)
