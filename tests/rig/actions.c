/* Rigs that action commands trigger. */
#include "support/descriptions.h"
#include "support/rigs.h"

/* Returns how far apart the cameras exposed, by their own clocks. */
static guint64
take_sets (Cell *cell)
{
  guint64 spread_ns = 0;

  OK (gg_rig_start (cell->rig, &test_error));
  for (int i = 0; i < 5; i++) {
    guint64 number = gg_rig_trigger (cell->rig, &test_error), first_ns = G_MAXUINT64, last_ns = 0;
    OK (number);
    g_autoptr (GgFrameSet) set = gg_rig_pop_set (cell->rig, PATIENCE_US, &test_error);
    OK (set);
    ck_assert (gg_frame_set_is_complete (set) && gg_frame_set_get_trigger_number (set) == number);
    for (guint k = 0; k < cell->count; k++) {
      guint64 timestamp_ns = gg_frame_get_timestamp_ns (gg_frame_set_get_frame (set, k));
      first_ns = MIN (first_ns, timestamp_ns);
      last_ns = MAX (last_ns, timestamp_ns);
    }
    spread_ns = MAX (spread_ns, last_ns - first_ns);
  }
  return spread_ns;
}

START_TEST (triggers_each_camera_at_its_address)
{
  g_auto (Cell) cell = new_cell (3, "");

  OK (gg_rig_use_actions (cell.rig, NULL, 0, &test_error));
  take_sets (&cell);
  for (guint i = 0; i < cell.count; i++)
    ck_assert_uint_eq (ask_simulator (&cell.benches[i], "SimFramesSent"), 5);
}
END_TEST

START_TEST (a_broadcast_leaves_another_rig_alone)
{
  g_auto (Cell) cell = new_cell (2, ""), other = new_cell (2, "");

  for (guint i = 0; i < 2; i++) {
    OK (gg_simulator_make_discoverable (cell.benches[i].simulator, &test_error));
    OK (gg_simulator_make_discoverable (other.benches[i].simulator, &test_error));
  }
  OK (gg_rig_use_actions (other.rig, "127.255.255.255", 0, &test_error));
  OK (gg_rig_use_actions (cell.rig, "127.255.255.255", 0, &test_error));
  OK (gg_rig_start (other.rig, &test_error));
  take_sets (&cell);
  ck_assert_uint_eq (ask_simulator (&other.benches[0], "SimFramesSent"), 0);
}
END_TEST

START_TEST (a_scheduled_action_exposes_at_one_instant)
{
  g_auto (Cell) cell = new_cell (3, "");

  FAILS (gg_rig_use_actions (cell.rig, NULL, 200000, &test_error), GG_ERROR_INVALID,
         "synchronise the rig first");
  OK (gg_rig_synchronise (cell.rig, PATIENCE_US, &test_error));
  OK (gg_rig_use_actions (cell.rig, NULL, 200000, &test_error));
  ck_assert_uint_le (take_sets (&cell), 1000);
}
END_TEST

START_TEST (refuses_what_cannot_work)
{
  g_auto (Bench) bench = open_description (
      FEATURE ("Enumeration", "TriggerSource", "0x20000", ENTRY ("Line0", "0")), "");
  g_autoptr (GgRig) rig = gg_rig_new (&bench.stream, 1, NULL);

  FAILS (gg_rig_use_actions (rig, "everybody", 0, &test_error), GG_ERROR_INVALID,
         "not an IPv4 address");
  FAILS (gg_rig_use_actions (rig, NULL, -1, &test_error), GG_ERROR_INVALID, "0 to 60 s");
  FAILS (gg_rig_use_actions (rig, NULL, 0, &test_error), GG_ERROR_UNSUPPORTED,
         "takes no action commands");
}
END_TEST

TEST_MAIN (NEEDS_ISOLATION, triggers_each_camera_at_its_address,
           a_broadcast_leaves_another_rig_alone, a_scheduled_action_exposes_at_one_instant,
           refuses_what_cannot_work)
