/* Which GPU each stream gets, and which CPUs. */
#include "support/fake-device.h"
#include "support/stages.h"
#include "support/trios.h"

#include <sched.h>

static cpu_set_t cpus_of_setup, cpus_of_worker;

static gboolean
note_cpus (GgStage *stage G_GNUC_UNUSED, GgImage *input G_GNUC_UNUSED,
           GgImage *output G_GNUC_UNUSED, gpointer cuda_stream G_GNUC_UNUSED, gpointer cpus,
           GError **error G_GNUC_UNUSED)
{
  return sched_getaffinity (0, sizeof (cpu_set_t), cpus) == 0;
}

static gboolean
set_up_noting (GgStage *stage, GgImage *input, gpointer user_data G_GNUC_UNUSED, GError **error)
{
  gg_stage_set_function (stage, note_cpus, &cpus_of_worker, NULL);
  return note_cpus (stage, input, NULL, NULL, &cpus_of_setup, error);
}

START_TEST (spreads_streams_over_devices_and_keeps_each_near_its_own)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);
  gboolean is_fake = test_backend_is ("fake");
  cpu_set_t all, after;
  int last_cpu = CPU_SETSIZE - 1;

  sched_getaffinity (0, sizeof all, &all);
  while (!CPU_ISSET (last_cpu, &all))
    last_cpu--;
  g_autofree char *near = g_strdup_printf ("%d-%d,2000\n", last_cpu, last_cpu + 3);
  *fake_get_machine () = (FakeMachine){2, GG_UPLOAD_DMA, .near_cpus = {NULL, near}};
  OK (gg_stage_register ("cpus", set_up_noting, NULL, NULL, &test_error));
  OK (set_pipeline (trio.lines[2].stream, GG_MAIN_PIPELINE, "stage=cpus"));
  gg_stream_set_gpu (trio.lines[0].stream, is_fake ? 1 : 0);
  OK (gg_rig_start (trio.rig, &test_error));
  expose (&trio, "012", 0);

  g_autoptr (GgFrameSet) set = gg_rig_pop_set (trio.rig, PATIENCE_US, NULL);
  ck_assert_int_eq (gg_frame_get_gpu (gg_frame_set_get_frame (set, 1)),
                    test_backend_is ("cpu") ? -1 : 0);
  if (!is_fake)
    return;
  ck_assert_int_eq (gg_frame_get_gpu (gg_frame_set_get_frame (set, 0)), 1);
  ck_assert_int_eq (gg_frame_get_gpu (gg_frame_set_get_frame (set, 2)), 1);
  /* The thread that sets stages up is the one that first touches the pool. */
  ck_assert (CPU_COUNT (&cpus_of_setup) == 1 && CPU_ISSET (last_cpu, &cpus_of_setup));
  ck_assert (CPU_EQUAL (&cpus_of_setup, &cpus_of_worker));
  OK (set_pipeline (trio.lines[2].stream, GG_MAIN_PIPELINE, ""));
  sched_getaffinity (0, sizeof after, &after);
  ck_assert (CPU_EQUAL (&all, &after));
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, spreads_streams_over_devices_and_keeps_each_near_its_own)
