/* A camera or a link that misbehaves. */
#include "support/cameras.h"

#include "camera/gaps.h"
#include "camera/id-history.h"

/* So many buffers that no consumer is too slow for a test's frames. */
#define PLENTY 2048

static Bench
start_counting (guint n_buffers, const char *settings)
{
  Bench bench = new_bench ("");

  set_features (bench.camera, COUNTING "GevSCPSPacketSize=1500");
  /* Wine passes every packet through its server, which two cores cannot do at the usual rate. */
  if (IS_WINDOWS)
    set_features (bench.camera, "AcquisitionFrameRate=80");
  set_features (bench.camera, settings);
  gg_stream_set_buffer_count (bench.stream, n_buffers);
  OK (gg_stream_start (bench.stream, &test_error));
  return bench;
}

START_TEST (resend_makes_every_frame_whole)
{
  g_auto (Bench) bench = start_counting (
      PLENTY, "SimLossRatio=0.01 SimReorderRatio=0.02 SimDuplicateRatio=0.02 SimFirstId=65500");

  for (guint64 number = 1; number <= 300; number++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    REQUIRE (require_intact (frame) == number,
             "Frame %u was lost: %u incomplete, %u starved, %u missed", (guint) number,
             (guint) counted (bench.stream, GG_COUNTER_INCOMPLETE),
             (guint) counted (bench.stream, GG_COUNTER_STARVED),
             (guint) counted (bench.stream, GG_COUNTER_MISSED));
    ck_assert_uint_eq (gg_frame_get_id (frame), 65499 + number);
  }
  ck_assert_uint_gt (ask_simulator (&bench, "SimFramesSpoilt"), 60);
  ck_assert_uint_eq (count_all (bench.stream), 300);
}
END_TEST

START_TEST (without_resend_counts_exactly_what_was_spoilt)
{
  g_auto (Bench) bench =
      start_counting (PLENTY, "SimResend=0 SimFirstId=65500 AcquisitionFrameRate=100");

  catch_up (&bench);
  inject (bench.simulator, "SimLossRatio=0.01 SimFrameLossRatio=0.05 SimTruncateRatio=0.05");
  for (int i = 0; i < 120; i++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    require_intact (frame);
  }
  settle (&bench);
  ck_assert_uint_gt (counted (bench.stream, GG_COUNTER_MISSED), 0);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_INCOMPLETE) +
                         counted (bench.stream, GG_COUNTER_MISSED),
                     ask_simulator (&bench, "SimFramesSpoilt"));
}
END_TEST

START_TEST (goes_on_after_more_bad_frames_than_buffers)
{
  g_auto (Bench) bench = start_counting (64, "");

  catch_up (&bench);
  inject (bench.simulator, "SimSentRows=100");
  while (counted (bench.stream, GG_COUNTER_INCOMPLETE) < 100) {
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (bench.stream, 10000, NULL);
    ck_assert (frame == NULL || require_intact (frame) > 0);
  }
  g_autofree char *reason = gg_stream_dup_incomplete_reason (bench.stream);
  ck_assert_ptr_nonnull (strstr (reason, "of an image of 64000"));
  settle (&bench);
}
END_TEST

START_TEST (counts_a_stalled_consumers_losses_as_starved)
{
  g_auto (Bench) bench = start_counting (64, "SimExtendedIds=1 SimFirstId=65500");

  /* The buffers and the slots take 64 frames each. */
  EVENTUALLY (ask_simulator (&bench, "SimFramesSent") > 200);
  for (guint64 number = 1; number <= 64; number++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_eq (require_intact (frame), number);
  }
  settle (&bench);
  ck_assert_uint_gt (counted (bench.stream, GG_COUNTER_STARVED), 50);
  ck_assert_uint_eq (
      counted (bench.stream, GG_COUNTER_MISSED) + counted (bench.stream, GG_COUNTER_INCOMPLETE), 0);
}
END_TEST

START_TEST (counts_and_explains_payloads_without_an_image)
{
  const char *const cases[][2] = {{"SimPayload=ChunksOnly", "chunks only"},
                                  {"SimPayload=JPEG", "JPEG"},
                                  {"SimResend=0 SimPayload=JPEG", "JPEG"}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Bench) bench = start_counting (PLENTY, "");
    catch_up (&bench);
    set_features (bench.camera, cases[i][0]);
    EVENTUALLY (counted (bench.stream, GG_COUNTER_INCOMPLETE) > 80);
    FAILS (gg_stream_pop_frame (bench.stream, 0, &test_error), GG_ERROR_TIMEOUT, "");
    g_autofree char *reason = gg_stream_dup_incomplete_reason (bench.stream);
    REQUIRE (strstr (reason, cases[i][1]) != NULL, "%s", reason);
    gg_stream_stop (bench.stream);
    ck_assert_uint_le (count_all (bench.stream), ask_simulator (&bench, "SimFramesSent"));
  }
}
END_TEST

/* Aravis would discard frames until the ids had passed the old ones, for ten seconds here. */
START_TEST (invents_no_loss_when_ids_restart)
{
  g_auto (Bench) bench = start_counting (PLENTY, "AcquisitionFrameRate=5 SimFirstId=50");

  catch_up (&bench);
  inject (bench.simulator, "SimFirstId=1 SimResetIds");
  catch_up (&bench);
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  ck_assert_uint_lt (gg_frame_get_id (frame), 50);
  gg_stream_stop (bench.stream);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_MISSED), 0);
}
END_TEST

START_TEST (tells_a_wrap_from_a_restart)
{
  const struct {
    guint64 wire_id, timestamp_ms, id, missed;
  } frames[] = {{65534, 10, 65534, 0}, {2, 40, 65537, 2},     {1, 50, 1, 0},
                {40000, 51, 40000, 0}, {40001, 70, 40001, 0}, {40003, 90, 40003, 1},
                {1, 1100, 1, 0},       {5, 3, 5, 0},          {70000, 999999, 70000, 69994},
                {3, 9999999, 3, 0}};
  GgGaps gaps = {.ids_wrap = TRUE};

  for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
    GgGap gap = gg_gaps_add (&gaps, frames[i].wire_id, frames[i].timestamp_ms * 1000000, 0, 0);
    REQUIRE (gap.id == frames[i].id && gap.missed == frames[i].missed,
             "Frame %zu: id %u after %u missed", i, (guint) gap.id, (guint) gap.missed);
  }
}
END_TEST

/* After 100 frames at 1 ms, up to the id 1427. */
START_TEST (counts_long_gaps_by_the_clock)
{
  const struct {
    gboolean is_triggered;
    guint64 n_ids, elapsed_ms, missed;
  } cases[] = {
      {FALSE, 40000, 40000, 39999},
      {FALSE, 64900, 64900, 64899},
      {FALSE, 65535, 65535, 65534},
      {FALSE, 200000, 210000, 199999},
      {TRUE, 200000, 200000, 199999},
      {TRUE, 64900, 900000, 64899},
      /* A pause, a pause with one frame lost, and restarts after a short and a long time. */
      {FALSE, 1, 3600000, 0},
      {TRUE, 2, 3600000, 1},
      {FALSE, 64109, 2000, 0},
      {FALSE, 64109, 500000, 0},
      /* PTP sets the clock just as a frame is lost. */
      {FALSE, 2, 1000000000, 1},
      {FALSE, 2, 1790000000000, 1}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    GgGaps gaps = {.ids_wrap = TRUE, .is_triggered = cases[i].is_triggered};
    for (guint64 id = 1327; id <= 1427; id++)
      gg_gaps_add (&gaps, id, id * 1000000, 0, 0);
    GgGap gap = gg_gaps_add (&gaps, (1426 + cases[i].n_ids) % 65535 + 1,
                             (1427 + cases[i].elapsed_ms) * 1000000, 0, 0);
    REQUIRE (gap.missed == cases[i].missed, "Case %zu: %u missed", i, (guint) gap.missed);
  }
}
END_TEST

/* The camera cycles through its periods, and is late once. Then three rounds of ids are lost. */
START_TEST (counts_long_gaps_after_a_pause_or_at_an_uneven_pace)
{
  const struct {
    guint n_frames, late_frame, late_ms, n_periods;
    guint64 periods_us[8];
  } cases[] = {{10, 2, 30, 1, {2000}},
               {10, 10, 5000, 1, {2000}},
               {500, 490, 200, 1, {2000}},
               {500, 0, 0, 2, {1000, 9000}},
               {500, 495, 3000, 3, {1000, 1000, 20000}},
               {500, 470, 900, 8, {1000, 1000, 1000, 1000, 1000, 1000, 1000, 9000}},
               {4, 0, 0, 3, {1900, 2000, 2100}}};
  const guint64 n_lost = 200000;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    GgGaps gaps = {.ids_wrap = TRUE};
    guint64 time_us = 0, id = 1;

    for (; id <= cases[i].n_frames + n_lost + 1; id++) {
      time_us += cases[i].periods_us[id % cases[i].n_periods];
      time_us += id == cases[i].late_frame ? 1000 * cases[i].late_ms : 0;
      if (id <= cases[i].n_frames)
        gg_gaps_add (&gaps, id, 1000 * time_us, 0, 0);
    }
    GgGap gap = gg_gaps_add (&gaps, (id - 2) % 65535 + 1, 1000 * time_us, 0, 0);
    REQUIRE (gap.missed == n_lost, "Case %zu: %u missed", i, (guint) gap.missed);
  }
}
END_TEST

START_TEST (knows_late_frames_from_restarted_ids)
{
  g_autofree GgIdHistory *history = g_new0 (GgIdHistory, 1);

  for (guint64 id = 1; id <= 300; id++)
    if (id != 50 && id != 51)
      gg_id_history_add (history, id, 1000 * id, id == 52 ? 2 : 0);
  ck_assert (gg_id_history_is_past (history, 7, 7000) &&
             gg_id_history_is_past (history, 300, 300000));
  ck_assert (gg_id_history_is_past (history, 50, 50000) &&
             gg_id_history_is_past (history, 51, 51000));
  ck_assert (!gg_id_history_is_past (history, 1, 301000) &&
             !gg_id_history_is_past (history, 301, 301000));
  ck_assert (!gg_id_history_is_past (history, 1, 5) && !gg_id_history_is_past (history, 301, 7000));
}
END_TEST

/* Two underruns pass while frames 1, 3 and 5 wait for resends; the gap before 9 comes later. */
START_TEST (blames_underruns_for_gaps_among_waiting_frames)
{
  GgGaps gaps = {.ids_wrap = TRUE};

  gg_gaps_add (&gaps, 1, 0, 2, 4);
  ck_assert_uint_eq (gg_gaps_add (&gaps, 3, 0, 2, 3).starved, 1);
  ck_assert_uint_eq (gg_gaps_add (&gaps, 5, 0, 2, 2).starved, 1);
  gg_gaps_add (&gaps, 6, 0, 2, 2);
  ck_assert_uint_eq (gg_gaps_add (&gaps, 9, 0, 2, 2).missed, 2);
}
END_TEST

START_TEST (stops_under_continuous_loss)
{
  g_auto (Bench) bench = start_counting (PLENTY, "SimLossRatio=0.5 SimResend=0");

  EVENTUALLY (counted (bench.stream, GG_COUNTER_INCOMPLETE) > 5);
  gg_stream_stop (bench.stream);
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_IDLE);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_DELIVERED), 0);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, resend_makes_every_frame_whole,
           without_resend_counts_exactly_what_was_spoilt,
           goes_on_after_more_bad_frames_than_buffers, counts_a_stalled_consumers_losses_as_starved,
           counts_and_explains_payloads_without_an_image, invents_no_loss_when_ids_restart,
           tells_a_wrap_from_a_restart, counts_long_gaps_by_the_clock,
           counts_long_gaps_after_a_pause_or_at_an_uneven_pace,
           knows_late_frames_from_restarted_ids, blames_underruns_for_gaps_among_waiting_frames,
           stops_under_continuous_loss)
