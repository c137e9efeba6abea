#include "crossing/consumer.h"

#define BRIEFLY_US 2000
#define LONGEST_BATCH 4

static void
note_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer queue)
{
  g_queue_push_tail (queue, gg_frame_ref (frame));
}

static void
make_rig (Consumer *consumer, GgPolicy policy, GRand *random)
{
  GgStream *streams[G_N_ELEMENTS (consumer->intakes)];

  for (guint i = 0; i < consumer->n_intakes; i++)
    streams[i] = consumer->intakes[i].sender->bench.stream;
  OK (consumer->rig = gg_rig_new (streams, consumer->n_intakes, &test_error));
  gg_rig_set_policy (consumer->rig, policy);
  gg_rig_set_match (consumer->rig, GG_MATCH_HOST_TIME);
  gg_rig_set_wait_us (consumer->rig, 20000);
  if (consumer->delivery == IN_BATCHES)
    gg_rig_set_batch_length (consumer->rig,
                             (guint) g_rand_int_range (random, 2, LONGEST_BATCH + 1));
  else
    gg_rig_set_batched (consumer->rig, TRUE);
}

Consumer *
new_consumer (Delivery delivery, GgPolicy policy, Sender *first, Sender *second, GRand *random)
{
  Consumer *consumer = g_new (Consumer, 1);
  const char *batch_output = delivery >= IN_BATCHES ? pick_output (random) : NULL;

  *consumer = (Consumer){.delivery = delivery, .n_intakes = second != NULL ? 2 : 1};
  for (guint i = 0; i < consumer->n_intakes; i++) {
    Intake *intake = &consumer->intakes[i];

    intake->sender = i == 0 ? first : second;
    intake->pipelines = (Pipelines){.sender = intake->sender, .batch_output = batch_output};
    change_pipelines (&intake->pipelines, random);

    /* Few, so that each is used again many times. */
    GgStream *stream = intake->sender->bench.stream;
    gg_stream_set_buffer_count (stream, (guint) g_rand_int_range (random, 2, 5) * LONGEST_BATCH);
    gg_stream_set_slot_count (stream, (batch_output != NULL ? 3 : 1) * LONGEST_BATCH);
    gg_stream_set_upload (stream, (GgUpload) g_rand_int_range (random, 0, GG_UPLOAD_MAPPED + 1));
  }
  if (batch_output != NULL)
    make_rig (consumer, policy, random);
  else
    gg_stream_set_policy (first->bench.stream, policy);
  if (delivery == BY_CALLBACK)
    gg_stream_attach (first->bench.stream, NULL, note_frame, &consumer->called_back, NULL);
  return consumer;
}

void
start_consumer (Consumer *consumer)
{
  OK (consumer->rig != NULL
          ? gg_rig_start (consumer->rig, &test_error)
          : gg_stream_start (consumer->intakes[0].sender->bench.stream, &test_error));
  for (guint i = 0; i < consumer->n_intakes; i++)
    resume_sender (consumer->intakes[i].sender);
}

static void
take_frame (Intake *intake, GgFrame *frame)
{
  guint64 number = read_number (intake->sender, frame);
  guint64 count = intake->sender->n_sent_before_replugging + number;

  REQUIRE (count > intake->latest_count, "Frame %u came after %u", (guint) count,
           (guint) intake->latest_count);
  const Version *version = require_version (&intake->pipelines, frame, count);
  require_pixels (version, frame, number);
  intake->latest_count = count;
  if (intake->n_taken++ == 0) {
    intake->kept = gg_frame_ref (frame);
    intake->kept_version = version;
  }
}

static void
take_set (Consumer *consumer, GgFrameSet *set)
{
  guint length = gg_frame_set_get_count (set);
  gsize part_bytes = gg_frame_set_get_batch_size_bytes (set) / length;
  g_autofree guint8 *batch = g_malloc (length * part_bytes), *zeros = g_malloc0 (part_bytes);
  GgFrame *previous = NULL;
  guint previous_place = 0;

  OK (gg_frame_set_download_batch (set, batch, length * part_bytes, &test_error));
  for (guint i = 0; i < length; i++) {
    GgFrame *frame = gg_frame_set_get_frame (set, i);

    if (frame != NULL)
      take_frame (&consumer->intakes[consumer->delivery == IN_BATCHES ? 0 : i], frame);
    REQUIRE (memcmp (batch + i * part_bytes, frame != NULL ? host_pixels (frame) : zeros,
                     part_bytes) == 0,
             "Part %u of a batch is not %s", i, frame != NULL ? "its frame" : "zero");
    if (frame == NULL || consumer->delivery != IN_BATCHES)
      continue;
    REQUIRE (previous == NULL ||
                 gg_frame_get_id (frame) - gg_frame_get_id (previous) == i - previous_place,
             "Frame %u is not at its place in a batch", (guint) gg_frame_get_id (frame));
    previous = frame;
    previous_place = i;
  }
}

static void
allow_silence (void)
{
  OK (test_error == NULL || take_error (GG_ERROR_TIMEOUT, "") ||
      take_error (GG_ERROR_END_OF_STREAM, ""));
}

static void
take_called_back (Consumer *consumer)
{
  while (!g_queue_is_empty (&consumer->called_back)) {
    g_autoptr (GgFrame) frame = g_queue_pop_head (&consumer->called_back);
    take_frame (&consumer->intakes[0], frame);
  }
}

void
consume (Consumer *consumer)
{
  if (consumer->rig != NULL) {
    g_autoptr (GgFrameSet) set = gg_rig_pop_set (consumer->rig, BRIEFLY_US, &test_error);
    if (set != NULL)
      take_set (consumer, set);
  } else if (consumer->delivery == BY_PULL) {
    g_autoptr (GgFrame) frame =
        gg_stream_pop_frame (consumer->intakes[0].sender->bench.stream, BRIEFLY_US, &test_error);
    if (frame != NULL)
      take_frame (&consumer->intakes[0], frame);
  } else {
    idle_briefly ();
    take_called_back (consumer);
  }
  allow_silence ();
}

void
stop_consumer (Consumer *consumer)
{
  if (consumer->rig != NULL)
    gg_rig_stop (consumer->rig);
  else
    gg_stream_stop (consumer->intakes[0].sender->bench.stream);
  take_called_back (consumer);
}

void
free_consumer (Consumer *consumer)
{
  g_clear_pointer (&consumer->rig, gg_rig_unref);
  for (guint i = 0; i < consumer->n_intakes; i++) {
    Intake *intake = &consumer->intakes[i];
    guint64 number = intake->kept != NULL ? read_number (intake->sender, intake->kept) : 0;

    close_sender (intake->sender);
    if (intake->kept != NULL)
      require_pixels (intake->kept_version, intake->kept, number);
    g_clear_pointer (&intake->kept, gg_frame_unref);
    clear_pipelines (&intake->pipelines);
  }
  g_free (consumer);
}
