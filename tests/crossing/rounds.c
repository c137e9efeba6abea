/* Crosses sources with policies, batches, recording, pipeline changes and faults. Each round is
 * made from a seed of its own, and prints the variables that repeat it. */
#include "crossing/recorded.h"
#include "support/fake-device.h"
#include "support/grabbers.h"

#include <glib/gstdio.h>

/* So many seeds in a row meet each source with each delivery and policy, and with each fault and
 * stop. */
#define N_DEFAULT_ROUNDS (N_KINDS * N_DELIVERIES * 2)
#define FRAMES_PER_STEP 8

#define PICK(array) ((array)[g_rand_int_range (random, 0, G_N_ELEMENTS (array))])

typedef enum {
  UNRECORDED,
  RECORDED,
  COMPRESSED,
  RECORDED_LATE,
  N_RECORDINGS
} Recording;

typedef struct {
  Kind kind, partner;
  Delivery delivery;
  GgPolicy policy;
  Fault fault;
  Recording recording;
  gboolean stops_abruptly;
  Recipe sensor;
} Combination;

static Combination
combine (guint32 seed, GRand *random)
{
  static const char *const formats[] = {"Mono8",           "Mono12p", "Mono16",  "BayerRG8",
                                        "BayerGB12Packed", "RGB8",    "YUV422_8"};
  guint32 turn = seed / N_KINDS;
  Combination c = {.kind = seed % N_KINDS,
                   .delivery = turn % N_DELIVERIES,
                   .policy = turn / N_DELIVERIES % 2,
                   .fault = turn % N_FAULTS,
                   .stops_abruptly =
                       (turn + turn / N_DELIVERIES + turn / (2 * N_DELIVERIES)) % 2 != 0};

  /* A replay's times lie in the past, where only another replay's can meet them. */
  do
    c.partner = c.kind == REPLAY ? REPLAY : (Kind) g_rand_int_range (random, 0, REPLAY);
  while (c.kind == USB && c.partner == USB);
  c.recording = (Recording) g_rand_int_range (random, 0, N_RECORDINGS);
  c.sensor.format = PICK (formats);
  c.sensor.width = 8 * g_rand_int_range (random, 4, 10);
  c.sensor.height = 2 * g_rand_int_range (random, 8, 20);
  return c;
}

/* Beforehand, since a sanitizer or the fake device ends the process without a word from here. */
static void
announce (guint32 seed, const Combination *c)
{
  static const char *const kinds[] = {"aravis", "direct", "usb", "gentl", "feed", "replay"};
  static const char *const deliveries[] = {"pull", "callback", "batches", "batches with "};
  static const char *const faults[] = {"no fault", "loss", "damage", "neglect", "outage"};
  static const char *const recordings[] = {"unrecorded", "recorded", "compressed", "recorded late"};

  g_print ("GPUGRAB_TEST_SEED=%u GPUGRAB_TEST_ROUNDS=1: %s, %s %dx%d, %s%s, %s, %s, %s, %s stop\n",
           seed, kinds[c->kind], c->sensor.format, c->sensor.width, c->sensor.height,
           deliveries[c->delivery], c->delivery == IN_PAIRED_BATCHES ? kinds[c->partner] : "",
           c->policy == GG_POLICY_LATEST ? "latest" : "ordered", faults[c->fault],
           recordings[c->recording], c->stops_abruptly ? "abrupt" : "calm");
}

static guint64
count_accounted (const Intake *intake)
{
  return count_all (intake->sender->bench.stream);
}

/* Consumes until frames that were sent after the call have been dealt with, or a replay is over. */
static void
go_on (Consumer *consumer)
{
  gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US;

  for (Intake *intake = consumer->intakes; intake->sender != NULL; intake++) {
    Sender *sender = intake->sender;
    guint64 n_sent = count_sent (sender), n_taken = intake->n_taken;
    guint64 goal = sender->kind == REPLAY ? MIN (count_accounted (intake) + FRAMES_PER_STEP, n_sent)
                                          : n_sent + FRAMES_PER_STEP;

    /* A rig may drop all that one of two senders has, for being late. */
    while (count_accounted (intake) < goal ||
           (intake->n_taken == n_taken && sender->kind != REPLAY && consumer->n_intakes == 1)) {
      consume (consumer);
      REQUIRE (g_get_monotonic_time () < deadline_us, "No more than %u of %u frames were counted",
               (guint) count_accounted (intake), (guint) goal);
    }
  }
}

/* Pauses the senders, and consumes until all that they have sent is counted. */
static void
settle_all (Consumer *consumer)
{
  gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US;

  for (Intake *intake = consumer->intakes; intake->sender != NULL; intake++)
    pause_sender (intake->sender);
  for (Intake *intake = consumer->intakes; intake->sender != NULL; intake++)
    for (guint turn = 1, next_try = 30; count_accounted (intake) < count_sent (intake->sender);
         turn++) {
      consume (consumer);
      /* Ever more rarely, so that a slow machine catches up. */
      if (turn == next_try) {
        send_one_more (intake->sender);
        next_try *= 2;
      }
      REQUIRE (g_get_monotonic_time () < deadline_us, "Only %u of %u frames were counted",
               (guint) count_accounted (intake), (guint) count_sent (intake->sender));
    }
}

/* A feed or a replay waits for its consumer, so its count cannot be waited for. */
static void
neglect (Sender *sender)
{
  guint64 goal = count_sent (sender) + 60;

  if (sender->bench.camera == NULL)
    g_usleep (60000);
  else
    EVENTUALLY (count_sent (sender) > goal);
}

static void
strike (Consumer *consumer, Sender *sender)
{
  Fault fault = sender->fault;

  if (fault == LOSS || fault == DAMAGE)
    begin_fault (sender);
  if (fault == NEGLECT)
    neglect (sender);
  /* What a camera sends while it is not ours cannot be known, so it sends nothing then. */
  if (fault == OUTAGE && sender->bench.camera != NULL) {
    settle_all (consumer);
    have_outage (sender);
    for (Intake *intake = consumer->intakes; intake->sender != NULL; intake++)
      resume_sender (intake->sender);
  }
}

static void
require_counters (const Combination *c, const Intake *intake)
{
  Sender *sender = intake->sender;
  GgStream *stream = sender->bench.stream;
  guint64 n_counted = count_all (stream);

  pause_sender (sender);
  ck_assert_uint_eq (counted (stream, GG_COUNTER_DELIVERED), intake->n_taken);
  if (!c->stops_abruptly || sender->kind == FEED)
    ck_assert_uint_eq (n_counted, count_sent (sender));
  ck_assert_uint_le (n_counted, count_sent (sender));
  ck_assert_uint_ge (n_counted, intake->latest_count);
  if (!c->stops_abruptly && sender->fault != OUTAGE)
    ck_assert_uint_eq (counted (stream, GG_COUNTER_CANCELLED), 0);
  if (c->policy == GG_POLICY_ORDERED && c->delivery != IN_PAIRED_BATCHES)
    ck_assert_uint_eq (counted (stream, GG_COUNTER_DROPPED), 0);
  if (sender->bench.camera != NULL)
    return;
  ck_assert_uint_eq (counted (stream, GG_COUNTER_STARVED) + counted (stream, GG_COUNTER_MISSED), 0);
  if (!c->stops_abruptly || sender->kind == FEED)
    ck_assert_uint_eq (counted (stream, GG_COUNTER_INCOMPLETE), sender->n_damaged);
}

static void
play (const Combination *c, Consumer *consumer, Sender *first, GRand *random)
{
  GgRecorder *recorder = NULL;

  if (c->recording == RECORDED || c->recording == COMPRESSED)
    recorder = start_recorder (consumer, c->recording == COMPRESSED);
  start_consumer (consumer);
  /* Frames that are lost before the first one would not be counted. */
  go_on (consumer);
  if (c->recording == RECORDED_LATE)
    recorder = start_recorder (consumer, FALSE);
  for (int step = 0; step < 4; step++) {
    if (step == 1)
      strike (consumer, first);
    for (Intake *intake = consumer->intakes; intake->sender != NULL; intake++)
      change_pipelines (&intake->pipelines, random);
    go_on (consumer);
  }
  if (c->stops_abruptly)
    g_usleep (10000); /* for frames to gather in every queue */
  else
    settle_all (consumer);
  stop_consumer (consumer);

  guint64 n_taken = 0;
  for (Intake *intake = consumer->intakes; intake->sender != NULL; intake++) {
    require_counters (c, intake);
    n_taken += intake->n_taken;
  }
  ck_assert_uint_gt (n_taken, 0);
  if (recorder != NULL)
    require_recording (consumer, recorder, !c->stops_abruptly && c->recording != RECORDED_LATE);
}

static void
play_round (guint32 seed)
{
  GRand *random = g_rand_new_with_seed (seed);
  Combination c = combine (seed, random);

  announce (seed, &c);
  fake_reset (seed);
  reset_grabber ();
  ck_assert_int_eq (g_mkdir (scratch_path ("round"), 0700), 0);

  Sender *first = open_sender (c.kind, c.fault, &c.sensor, 0, random);
  Sender *second = c.delivery == IN_PAIRED_BATCHES
                       ? open_sender (c.partner, NO_FAULT, &c.sensor, 1, random)
                       : NULL;
  Consumer *consumer = new_consumer (c.delivery, c.policy, first, second, random);
  play (&c, consumer, first, random);
  free_consumer (consumer);

  while (g_main_context_iteration (NULL, FALSE))
    ;
  gg_wait_for_cleanup ();
  ck_assert_uint_eq (gg_get_pinned_bytes (), 0);
  ck_assert_int_eq (fake_count_live_resources (), 0);
  remove_scratch ("round");
  g_rand_free (random);
}

static guint32
read_variable (const char *name, guint32 otherwise)
{
  const char *text = g_getenv (name);
  return text != NULL ? (guint32) g_ascii_strtoull (text, NULL, 10) : otherwise;
}

START_TEST (everything_works_with_everything)
{
  guint32 n_rounds = read_variable ("GPUGRAB_TEST_ROUNDS", N_DEFAULT_ROUNDS);
  gint64 end_us =
      g_get_monotonic_time () + read_variable ("GPUGRAB_TEST_SECONDS", 0) * G_TIME_SPAN_SECOND;

  for (guint32 round = 0; round < n_rounds || g_get_monotonic_time () < end_us; round++)
    play_round (test_seed () + round);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, everything_works_with_everything)
