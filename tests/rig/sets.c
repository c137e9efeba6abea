/* Matching and delivery, with feeds whose frames come exactly when the test says. */
#include "frame/frame.h"
#include "support/fake-device.h"
#include "support/stages.h"
#include "support/trios.h"

static void
expect_set (Trio *trio, const char *cameras, gint64 time_ms)
{
  g_autoptr (GgFrameSet) set = gg_rig_pop_set (trio->rig, PATIENCE_US, &test_error);

  OK (set);
  for (guint i = 0; i < N_IN_TRIO; i++)
    REQUIRE ((gg_frame_set_get_frame (set, i) != NULL) == (strchr (cameras, '0' + (int) i) != NULL),
             "Camera %u is wrong in the set of %d ms", i, (int) time_ms);
  ck_assert_int_eq (gg_frame_set_is_complete (set), strlen (cameras) == N_IN_TRIO);
  if (time_ms >= 0)
    ck_assert_int_eq (gg_frame_set_get_time_ns (set), (time_ms + cameras[0] - '0') * MS);
}

START_TEST (incomplete_sets_are_delivered_or_dropped_and_counted)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);
  static const char *const present[] = {"012", "02", "1", "012"};

  for (int complete_only = 0; complete_only < 2; complete_only++) {
    gg_rig_set_complete_only (trio.rig, complete_only);
    OK (gg_rig_start (trio.rig, &test_error));
    FAILS (gg_rig_start (trio.rig, &test_error), GG_ERROR_BUSY, "already");
    for (int i = 0; i < 4; i++)
      expose (&trio, present[i], 10 * (guint64) i);
    for (int i = 0; i < 4; i += complete_only ? 3 : 1)
      expect_set (&trio, present[i], 10 * i);
    expose (&trio, "0", 50);
    gg_rig_stop (trio.rig);

    ck_assert_uint_eq (gg_rig_get_counter (trio.rig, GG_RIG_COMPLETE_SETS), 2);
    ck_assert_uint_eq (gg_rig_get_counter (trio.rig, GG_RIG_INCOMPLETE_SETS), 2);
    ck_assert_uint_eq (counted (trio.lines[0].stream, GG_COUNTER_DELIVERED), 3 - complete_only);
    ck_assert_uint_eq (counted (trio.lines[0].stream, GG_COUNTER_DROPPED), complete_only);
    ck_assert_uint_eq (counted (trio.lines[0].stream, GG_COUNTER_CANCELLED), 1);
    FAILS (gg_rig_pop_set (trio.rig, GG_WAIT_FOREVER, &test_error), GG_ERROR_NOT_RUNNING, "");
  }
}
END_TEST

START_TEST (a_frame_of_an_earlier_set_does_not_show_that_the_next_is_lost)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);

  gg_rig_set_wait_us (trio.rig, PATIENCE_US);
  OK (gg_rig_start (trio.rig, &test_error));
  expose (&trio, "012", 10);
  expect_set (&trio, "012", 10);
  /* This set begins before camera 2's last frame, of 12 ms. */
  expose (&trio, "01", 11);
  ck_assert_ptr_null (gg_rig_pop_set (trio.rig, 50 * G_TIME_SPAN_MILLISECOND, NULL));
  expose (&trio, "2", 11);
  expect_set (&trio, "012", 11);
}
END_TEST

START_TEST (trigger_numbers_overrule_times)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TRIGGER);

  OK (gg_rig_start (trio.rig, &test_error));
  FAILS (gg_rig_trigger (trio.rig, &test_error), GG_ERROR_CAMERA, "No camera");
  for (guint64 trigger = 1; trigger <= 3; trigger++)
    for (guint i = 0; i < N_IN_TRIO; i++)
      if (trigger != 1 || i != 1)
        expose_one (&trio, i, 1000 * (guint64) i, trigger);
  expect_set (&trio, "02", -1);
  expect_set (&trio, "012", -1);
  g_autoptr (GgFrameSet) set = gg_rig_pop_set (trio.rig, PATIENCE_US, NULL);
  clear_trio (&trio);
  ck_assert_uint_eq (gg_frame_get_trigger_number (gg_frame_set_get_frame (set, 1)), 3);
}
END_TEST

START_TEST (a_silent_stream_is_waited_for_once_and_again_when_in_time)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);

  gg_rig_set_wait_us (trio.rig, 1000000);
  OK (gg_rig_start (trio.rig, &test_error));
  expose (&trio, "01", 0);
  expect_set (&trio, "01", 0);
  expose (&trio, "2", 0);
  EVENTUALLY (gg_rig_get_counter (trio.rig, GG_RIG_LATE_FRAMES) == 1);

  /* A wait for each of these would outlast the test's patience. */
  for (gint64 time_ms = 10; time_ms <= 7000; time_ms += 10) {
    expose (&trio, "01", (guint64) time_ms);
    expect_set (&trio, "01", time_ms);
  }
  expose (&trio, "2", 7000);
  EVENTUALLY (gg_rig_get_counter (trio.rig, GG_RIG_LATE_FRAMES) == 2);
  expose (&trio, "01", 7010);
  FAILS (gg_rig_pop_set (trio.rig, 50000, &test_error), GG_ERROR_TIMEOUT, "No set");
  expose (&trio, "2", 7010);
  expect_set (&trio, "012", 7010);
}
END_TEST

START_TEST (a_slow_consumer_makes_no_stream_look_silent)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);

  gg_rig_set_wait_us (trio.rig, 400000);
  gg_stream_set_slot_count (trio.lines[1].stream, 1);
  OK (gg_rig_start (trio.rig, &test_error));
  expose (&trio, "012", 0);
  expose (&trio, "012", 10);
  GgFrameSet *held = gg_rig_pop_set (trio.rig, PATIENCE_US, NULL);
  FAILS (gg_rig_pop_set (trio.rig, 1000000, &test_error), GG_ERROR_TIMEOUT, "all its slots");
  gg_frame_set_unref (held);
  expect_set (&trio, "012", 10);
}
END_TEST

static void
on_set (GgRig *rig G_GNUC_UNUSED, GgFrameSet *set, gpointer data)
{
  ck_assert_int_eq (gg_frame_set_get_time_ns (set), 190 * MS);
  g_clear_pointer (&((Trio *) data)->rig, gg_rig_unref);
}

START_TEST (latest_keeps_the_newest_set_for_a_callback_that_may_unref)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);

  gg_rig_set_policy (trio.rig, GG_POLICY_LATEST);
  OK (gg_rig_start (trio.rig, &test_error));
  for (guint64 time_ms = 0; time_ms < 200; time_ms += 10)
    expose (&trio, "012", time_ms);
  EVENTUALLY (gg_rig_get_counter (trio.rig, GG_RIG_COMPLETE_SETS) == 20);
  gg_rig_attach (trio.rig, NULL, on_set, &trio, NULL);
  EVENTUALLY (trio.rig == NULL);
  ck_assert_uint_eq (counted (trio.lines[2].stream, GG_COUNTER_DROPPED), 19);
}
END_TEST

static void
note_state (GgRig *rig G_GNUC_UNUSED, GgState state, const GError *error, gpointer states)
{
  g_string_append_printf (states, "%s ", gg_state_get_name (state));
  ck_assert_int_eq (g_error_matches (error, GG_ERROR, GG_ERROR_STAGE), state == GG_STATE_FAILED);
}

START_TEST (starts_all_or_none_and_goes_on_while_any_stream_does)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);
  g_autoptr (GString) states = g_string_new (NULL);

  gg_rig_attach_state (trio.rig, NULL, note_state, states, NULL);
  FAILS (gg_rig_new ((GgStream *[]){trio.lines[0].stream, trio.lines[0].stream}, 2, &test_error),
         GG_ERROR_INVALID, "same source");
  FAILS (gg_rig_synchronise (trio.rig, 0, &test_error), GG_ERROR_UNSUPPORTED, "no camera");
  OK (set_pipeline (trio.lines[1].stream, GG_MAIN_PIPELINE, "crop=999x1+0+0"));
  FAILS (gg_rig_start (trio.rig, &test_error), GG_ERROR_INVALID, "feed: crop");
  EVENTUALLY (gg_stream_get_state (trio.lines[0].stream) == GG_STATE_IDLE);

  register_test_stages ();
  OK (set_pipeline (trio.lines[1].stream, GG_MAIN_PIPELINE, "stage=fail"));
  OK (gg_rig_start (trio.rig, &test_error));
  for (gint64 i = 0; i < 5; i++) {
    expose (&trio, i < 3 ? "012" : "02", 10 * (guint64) i);
    expect_set (&trio, i < 2 ? "012" : "02", 10 * i);
  }
  gg_stream_stop (trio.lines[0].stream);
  gg_stream_stop (trio.lines[2].stream);
  FAILS (gg_rig_pop_set (trio.rig, PATIENCE_US, &test_error), GG_ERROR_STAGE, "\"fail\"");
  ck_assert_int_eq (gg_rig_get_state (trio.rig), GG_STATE_FAILED);

  while (g_main_context_iteration (NULL, FALSE))
    ;
  ck_assert_str_eq (states->str, "starting idle starting running failed ");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, incomplete_sets_are_delivered_or_dropped_and_counted,
           trigger_numbers_overrule_times,
           a_frame_of_an_earlier_set_does_not_show_that_the_next_is_lost,
           a_silent_stream_is_waited_for_once_and_again_when_in_time,
           a_slow_consumer_makes_no_stream_look_silent,
           latest_keeps_the_newest_set_for_a_callback_that_may_unref,
           starts_all_or_none_and_goes_on_while_any_stream_does)
