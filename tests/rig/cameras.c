/* Rigs of simulated cameras. */
#include "base/lock.h"
#include "camera/camera.h"
#include "rig/rig.h"
#include "support/rigs.h"

static void
pop_until (Cell *cell, guint wanted, guint n_in_a_row)
{
  gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US;

  for (guint count = 0, members = 0; count < n_in_a_row;
       count = members == wanted ? count + 1 : 0) {
    next_pulse (cell, &members);
    REQUIRE (g_get_monotonic_time () < deadline_us, "No sets of the cameras %#x came", wanted);
  }
}

/* After the power cycle its clock and its ids begin again. */
START_TEST (a_camera_that_dies_and_returns_shifts_no_set)
{
  g_auto (Cell) cell = new_cell (3, "SimPulseRate=100");

  OK (gg_rig_start (cell.rig, &test_error));
  pop_until (&cell, 7, 20);
  inject (cell.benches[1].simulator, "SimOutageTime=500 DeviceReset");
  pop_until (&cell, 5, 40);
  pop_until (&cell, 7, 20);
  ck_assert_uint_eq (gg_stream_get_reconnect_count (cell.benches[1].stream), 1);
  ck_assert_uint_eq (counted (cell.benches[0].stream, GG_COUNTER_STARVED), 0);

  set_features (cell.benches[2].camera, "Height=16 SimResetIds");
  pop_until (&cell, 7, 20);
}
END_TEST

START_TEST (ptp_gives_timestamps_that_match_as_they_are)
{
  g_auto (Cell) cell = new_cell (2, "SimPulseRate=100");
  g_autofree char *before = gg_camera_dup_ptp_state (cell.benches[0].camera, &test_error);

  ck_assert_str_eq (before, "Disabled");
  FAILS (gg_rig_synchronise (cell.rig, 0, &test_error), GG_ERROR_TIMEOUT, "is Listening");
  OK (gg_rig_synchronise (cell.rig, PATIENCE_US, &test_error));
  gg_rig_set_tolerance_us (cell.rig, 1);
  gg_rig_set_complete_only (cell.rig, TRUE);
  OK (gg_rig_start (cell.rig, &test_error));
  pop_until (&cell, 3, 20);
  g_autoptr (GgFrameSet) set = gg_rig_pop_set (cell.rig, PATIENCE_US, NULL);
  ck_assert_uint_eq (gg_frame_set_get_time_ns (set),
                     gg_frame_get_timestamp_ns (gg_frame_set_get_frame (set, 1)));
}
END_TEST

/* Without pulses, the pixels show how many triggers the camera has taken. */
START_TEST (software_triggers_are_matched_by_number_through_loss)
{
  g_auto (Cell) cell = new_cell (3, "TriggerSource=Software SimFrameLossRatio=0.1");
  guint n_incomplete = 0, members = 0;

  gg_rig_set_match (cell.rig, GG_MATCH_TRIGGER);
  gg_rig_set_wait_us (cell.rig, PATIENCE_US);
  inject (cell.benches[0].simulator, "SimFrameLossRatio=0");
  FAILS (gg_rig_trigger (cell.rig, &test_error), GG_ERROR_NOT_RUNNING, "running rig");
  OK (gg_rig_start (cell.rig, &test_error));
  for (guint64 number = 1; number <= 200; number++) {
    ck_assert_uint_eq (gg_rig_trigger (cell.rig, &test_error), number);
    g_usleep (3000);
    if (number > 5) {
      ck_assert_uint_eq (next_pulse (&cell, &members), number - 5);
      n_incomplete += members != 7;
    }
  }
  ck_assert_uint_gt (n_incomplete, 15);
}
END_TEST

START_TEST (a_silent_camera_holds_up_no_trigger_and_takes_none_late)
{
  g_auto (Cell) cell = new_cell (2, "TriggerSource=Software");
  guint n_alone = 0, n_together = 0;

  gg_rig_set_match (cell.rig, GG_MATCH_TRIGGER);
  OK (gg_rig_start (cell.rig, &test_error));
  inject (cell.benches[1].simulator, "SimOutageTime=1800 SimStall");
  for (int i = 0; n_together < 10; i++) {
    guint64 number = gg_rig_trigger (cell.rig, &test_error);
    g_autoptr (GgFrameSet) set = NULL;

    OK (number > 0 && i < 5000);
    while (set == NULL || gg_frame_set_get_trigger_number (set) != number) {
      g_clear_pointer (&set, gg_frame_set_unref);
      OK (set = gg_rig_pop_set (cell.rig, PATIENCE_US, &test_error));
    }
    n_together += gg_frame_set_is_complete (set);
    n_alone += !gg_frame_set_is_complete (set);
    g_usleep (5000);
  }
  /* Waiting for it each time would have allowed a handful. */
  ck_assert_uint_gt (n_alone, 20);
  g_autofree char *n_sent = gg_simulator_get (cell.benches[1].simulator, "SimFramesSent", NULL);
  ck_assert_uint_lt (g_ascii_strtoull (n_sent, NULL, 10), n_together + 10);
}
END_TEST

static void
on_triggered (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer number)
{
  OK (*(guint64 *) number = gg_rig_trigger_finish (result, &test_error));
}

static gboolean
read_flag (GgRig *rig, const gboolean *flag)
{
  GG_HOLD (&rig->lock);
  return *flag;
}

static gint64
read_time (GgRig *rig, const gint64 *time)
{
  GG_HOLD (&rig->lock);
  return *time;
}

/* A camera also refuses just after a power cycle, until the loss has been noticed. */
START_TEST (a_clock_is_read_again_after_a_refusal)
{
  g_auto (Cell) cell = new_cell (2, "");
  GgLane *lane = &cell.rig->lanes[1];

  OK (gg_rig_start (cell.rig, &test_error));
  inject (cell.benches[1].simulator, "SimDenyWrites=1");
  /* An attempt that ends long after the last reading has been refused. */
  EVENTUALLY (read_time (cell.rig, &lane->latched_us) - 400000 >
              read_time (cell.rig, &lane->last_reading_ns) / 1000);
  gint64 before_ns = read_time (cell.rig, &lane->last_reading_ns);
  inject (cell.benches[1].simulator, "SimDenyWrites=0");
  EVENTUALLY (read_time (cell.rig, &lane->last_reading_ns) > before_ns);
}
END_TEST

/* Between rare triggers, the rig reads the cameras' clocks. Here one reading waits for its camera.
 */
START_TEST (a_trigger_during_a_reading_of_the_clock_reaches_all_cameras)
{
  g_auto (Cell) cell = new_cell (2, "TriggerSource=Software");
  guint64 number = 0;

  gg_rig_set_match (cell.rig, GG_MATCH_TRIGGER);
  gg_rig_set_wait_us (cell.rig, PATIENCE_US);
  OK (gg_rig_start (cell.rig, &test_error));
  OK (gg_camera_enter (cell.benches[1].camera, &test_error));
  /* A reading that was under way has ended by then. */
  g_usleep (100000);
  EVENTUALLY (read_flag (cell.rig, &cell.rig->lanes[1].is_busy));
  gg_rig_trigger_async (cell.rig, NULL, on_triggered, &number);
  g_usleep (50000);
  gg_camera_leave (cell.benches[1].camera);
  EVENTUALLY (number == 1);

  g_autoptr (GgFrameSet) set = gg_rig_pop_set (cell.rig, PATIENCE_US, &test_error);
  OK (set);
  ck_assert (gg_frame_set_is_complete (set));
}
END_TEST

START_TEST (a_trigger_that_all_cameras_lose_gives_an_empty_set)
{
  g_auto (Cell) cell = new_cell (2, "TriggerSource=Software");

  gg_rig_set_wait_us (cell.rig, GG_WAIT_FOREVER);
  OK (gg_rig_start (cell.rig, &test_error));
  for (guint64 part = 1, number = 0; part <= 3; part++) {
    for (guint i = 0; i < cell.count; i++)
      inject (cell.benches[i].simulator, part == 2 ? "SimFrameLossRatio=1" : "SimFrameLossRatio=0");
    gg_rig_trigger_async (cell.rig, NULL, on_triggered, &number);
    EVENTUALLY (number == part);
    for (guint i = 0; i < cell.count; i++)
      EVENTUALLY (ask_simulator (&cell.benches[i], "SimFramesSent") == part);
    g_usleep (10000);
  }
  for (guint64 part = 1; part <= 3; part++) {
    g_autoptr (GgFrameSet) set = gg_rig_pop_set (cell.rig, PATIENCE_US, NULL);
    ck_assert_uint_eq (gg_frame_set_get_trigger_number (set), part);
    for (guint i = 0; i < cell.count; i++)
      ck_assert_int_eq (gg_frame_set_get_frame (set, i) == NULL, part == 2);
  }
  ck_assert_uint_eq (gg_rig_get_counter (cell.rig, GG_RIG_INCOMPLETE_SETS), 1);
}
END_TEST

static void
ignore_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame G_GNUC_UNUSED,
              gpointer data G_GNUC_UNUSED)
{
}

START_TEST (a_streams_own_callback_and_free_running_cameras_are_named)
{
  g_auto (Cell) cell = new_cell (1, "TriggerMode=Off");

  gg_stream_attach (cell.benches[0].stream, NULL, ignore_frame, NULL, NULL);
  FAILS (gg_rig_start (cell.rig, &test_error), GG_ERROR_INVALID, "attach to the rig");
  gg_stream_attach (cell.benches[0].stream, NULL, NULL, NULL, NULL);
  gg_rig_set_wait_us (cell.rig, PATIENCE_US);
  OK (gg_rig_start (cell.rig, &test_error));
  FAILS (gg_rig_trigger (cell.rig, &test_error), GG_ERROR_INVALID, "runs freely");
  OK (gg_camera_set_trigger_source (cell.benches[0].camera, "Software", &test_error));
  OK (gg_camera_trigger (cell.benches[0].camera, &test_error));
  OK (gg_camera_set_trigger_source (cell.benches[0].camera, "", &test_error));
  FAILS (gg_camera_trigger (cell.benches[0].camera, &test_error), GG_ERROR_INVALID, "runs freely");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, a_trigger_that_all_cameras_lose_gives_an_empty_set,
           a_trigger_during_a_reading_of_the_clock_reaches_all_cameras,
           a_clock_is_read_again_after_a_refusal,
           a_streams_own_callback_and_free_running_cameras_are_named,
           a_camera_that_dies_and_returns_shifts_no_set,
           ptp_gives_timestamps_that_match_as_they_are,
           software_triggers_are_matched_by_number_through_loss,
           a_silent_camera_holds_up_no_trigger_and_takes_none_late)
