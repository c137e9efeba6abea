/* The engine's decisions, and the moves of a slot. */
#include "support/harness.h"

#include "engine/policy.h"
#include "engine/slot.h"

START_TEST (batches_only_behind_a_backlog)
{
  const struct {
    GgLoad load; /* slots, free, on the device, waiting */
    guint due;
  } cases[] = {{{16, 16, 0, 0}, 0}, {{16, 16, 0, 9}, 1}, {{16, 0, 0, 9}, 0},
               {{16, 15, 1, 2}, 2}, {{16, 15, 1, 9}, 4}, {{16, 8, 8, 3}, 0},
               {{16, 3, 8, 9}, 0},  {{3, 1, 2, 5}, 1},   {{4096, 4000, 96, 500}, GG_MAX_BATCH}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    REQUIRE (gg_policy_count_due (cases[i].load) == cases[i].due, "Case %zu", i);
}
END_TEST

START_TEST (spares_a_cameras_thread_unless_latency_is_all)
{
  GgSubmission next = {.n_frames = 1, .is_gpu_idle = TRUE};

  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SUBMITTER);
  next.is_fed = TRUE;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SOURCE);
  next.is_gpu_idle = FALSE;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SUBMITTER);
  next.is_busy_waiting = next.is_completer_spinning = TRUE;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SOURCE);
  next.is_gpu_idle = TRUE;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_COMPLETER);
  next.n_frames = 2;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SUBMITTER);
  next.n_frames = 1;
  next.may_block = TRUE;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SUBMITTER);

  next = (GgSubmission){.is_slice = TRUE, .n_frames = 1, .is_gpu_idle = TRUE};
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_COMPLETER);
  next.is_fed = TRUE;
  ck_assert_int_eq (gg_policy_choose_thread (next), GG_THREAD_SOURCE);
}
END_TEST

static guint
count_slices (gsize size, gsize step, gboolean is_host, gsize *last_bytes)
{
  GgArrival arrival = {.size = size, .step = step};
  guint count = 0;

  for (arrival.n_arrived = step; arrival.n_arrived < size; arrival.n_arrived += step)
    if (gg_policy_is_slice_due (arrival, is_host)) {
      arrival.n_queued = arrival.n_arrived;
      count++;
    }
  *last_bytes = size - arrival.n_queued;
  return count;
}

START_TEST (leaves_little_for_the_end_in_few_slices)
{
  gsize last = 0;

  ck_assert_uint_eq (count_slices (307200, 1464, FALSE, &last), 0);
  ck_assert_uint_eq (count_slices (5013504, 8964, FALSE, &last), 2);
  ck_assert_uint_le (last, 512 << 10);
  ck_assert_uint_eq (count_slices (24551424, 8964, FALSE, &last), 7);
  ck_assert_uint_le (last, 512 << 10);
  ck_assert_uint_eq (count_slices (5013504, 5013504 / 2, FALSE, &last), 1);
  ck_assert_uint_gt (count_slices (5013504, 1464, TRUE, &last), 16);

  GgArrival arrival = {.size = 25000000, .n_arrived = 24900000};
  ck_assert (gg_policy_is_end_near (arrival, 20000000) &&
             !gg_policy_is_end_near (arrival, 200000000) &&
             !gg_policy_is_end_near (arrival, 4000000));
}
END_TEST

START_TEST (blames_the_place_where_frames_pile_up)
{
  ck_assert_int_eq (gg_policy_find_bottleneck ((GgLoad){16, 15, 1, 0}), GG_BOTTLENECK_BUFFERS);
  ck_assert_int_eq (gg_policy_find_bottleneck ((GgLoad){16, 13, 3, 0}), GG_BOTTLENECK_BUFFERS);
  ck_assert_int_eq (gg_policy_find_bottleneck ((GgLoad){16, 9, 7, 0}), GG_BOTTLENECK_DEVICE);
  ck_assert_int_eq (gg_policy_find_bottleneck ((GgLoad){16, 4, 12, 2}), GG_BOTTLENECK_DEVICE);
  ck_assert_int_eq (gg_policy_find_bottleneck ((GgLoad){16, 0, 8, 0}), GG_BOTTLENECK_DEVICE);
  ck_assert_int_eq (gg_policy_find_bottleneck ((GgLoad){16, 0, 7, 5}), GG_BOTTLENECK_CONSUMER);
}
END_TEST

START_TEST (leaves_a_recorder_its_buffers_but_keeps_one_frame)
{
  ck_assert (!gg_policy_must_shed ((GgLoad){4, 0, 2, 8}, 10, 0));
  ck_assert (!gg_policy_must_shed ((GgLoad){4, 0, 2, 4}, 10, 4));
  ck_assert (gg_policy_must_shed ((GgLoad){4, 0, 2, 5}, 10, 4));
  ck_assert (!gg_policy_must_shed ((GgLoad){8, 0, 8, 0}, 10, 4));
  ck_assert (!gg_policy_must_shed ((GgLoad){4, 0, 0, 1}, 1, 1));
}
END_TEST

START_TEST (sizes_pools_by_the_frame)
{
  ck_assert_uint_eq (gg_policy_count_buffers (1, FALSE), 64);
  ck_assert_uint_eq (gg_policy_count_buffers (24551424, FALSE), 10);
  ck_assert_uint_eq (gg_policy_count_buffers (1u << 31, FALSE), 4);
  ck_assert_uint_eq (gg_policy_count_buffers (1, TRUE), 4);
  ck_assert_uint_eq (gg_policy_count_slots (1), 64);
  ck_assert_uint_eq (gg_policy_count_slots (40u << 20), 16);
  ck_assert_uint_eq (gg_policy_count_slots (100u << 20), 8);
  ck_assert_uint_eq (gg_policy_count_slots (1u << 31), 3);
  ck_assert (gg_policy_is_worth_polling (33000000) && !gg_policy_is_worth_polling (1000000));
}
END_TEST

START_TEST (delivers_a_slot_only_after_waiting_for_it)
{
  g_autofree GgSlot *slots = g_new0 (GgSlot, 2);
  GgSlotStates states = {0};

  for (GgSlotState from = 0; from < GG_N_SLOT_STATES; from++) {
    ck_assert (gg_slot_may_move (from, GG_SLOT_DELIVERED) == (from == GG_SLOT_AWAITED));
    ck_assert (!gg_slot_may_move (GG_SLOT_CANCELLED, from));
  }
  ck_assert (!gg_slot_may_move (GG_SLOT_IN_FLIGHT, GG_SLOT_FREE));

  gg_slot_states_init (&states, slots, 2);
  gg_slot_move (&states, &slots[0], GG_SLOT_FREE, GG_SLOT_QUEUEING);
  ck_assert_ptr_eq (g_queue_peek_head (&states.in[GG_SLOT_QUEUEING]), &slots[0]);
  ck_assert_ptr_eq (g_queue_peek_head (&states.in[GG_SLOT_FREE]), &slots[1]);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, batches_only_behind_a_backlog,
           spares_a_cameras_thread_unless_latency_is_all, leaves_little_for_the_end_in_few_slices,
           blames_the_place_where_frames_pile_up, leaves_a_recorder_its_buffers_but_keeps_one_frame,
           sizes_pools_by_the_frame, delivers_a_slot_only_after_waiting_for_it)
