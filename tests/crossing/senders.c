#include "crossing/senders.h"

#include "support/fake-usb.h"
#include "support/grabbers.h"
#include "support/recordings.h"

#define N_REPLAYED 100
#define FEED_PERIOD_US 1000

static GgFeed *
new_feed (const Recipe *sensor)
{
  GgFeed *feed = gg_feed_new (gg_format_parse (sensor->format, NULL), (guint) sensor->width,
                              (guint) sensor->height, &test_error);
  OK (feed);
  return feed;
}

static void
spoil_recording (Sender *sender, const char *name)
{
  g_autofree char *file = g_build_filename (name, "frames.bin", NULL);
  g_autoptr (GString) frames = read_scratch (file);

  if (sender->fault == DAMAGE)
    frames->str[frames->len / 2] ^= 1;
  else
    g_string_truncate (frames, frames->len - 1);
  sender->n_damaged = 1;
  write_scratch (file, frames->str, (gssize) frames->len);
}

static void
make_recording (Sender *sender, const char *name)
{
  g_autoptr (GgFeed) feed = new_feed (&sender->sensor);
  g_autoptr (GgStream) stream = new_stream (gg_feed_get_source (feed), "output=raw");
  g_autoptr (GgRecorder) recorder =
      gg_recorder_new (gg_feed_get_source (feed), scratch_path (name), &test_error);

  OK (recorder != NULL && gg_stream_start (stream, &test_error));
  for (guint64 number = 1; number <= N_REPLAYED; number++) {
    GgFeedBuffer *buffer = gg_feed_take_buffer (feed, PATIENCE_US, &test_error);

    OK (buffer);
    fill_counter (gg_feed_buffer_get_data (buffer), oracle_count_payload_bytes (&sender->sensor),
                  number);
    OK (gg_feed_submit (feed, buffer, &test_error));
    gg_frame_unref (next_frame (stream));
    g_usleep (FEED_PERIOD_US);
  }
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN), N_REPLAYED);
}

static void
open_recorded (Sender *sender, guint place, GRand *random)
{
  const char *name = place == 0 ? "round/first-replay" : "round/second-replay";

  make_recording (sender, name);
  if (sender->fault == DAMAGE || sender->fault == LOSS)
    spoil_recording (sender, name);
  OK (sender->bench.source = open_replay (name));
  gg_replay_set_paced (gg_source_get_replay (sender->bench.source), g_rand_boolean (random));
}

static void
open_camera (Sender *sender, guint place, GRand *random)
{
  Bench *bench = &sender->bench;
  g_autofree char *settings = g_strdup_printf (
      COUNTING "PixelFormat=%s Width=%d Height=%d AcquisitionFrameRate=500 TriggerSource=Software "
               "SimSeed=%d",
      sender->sensor.format, sender->sensor.width, sender->sensor.height,
      g_rand_int_range (random, 1, 10000));

  if (sender->kind == USB) {
    fake_usb_plug ();
    *bench = open_bench (NULL, "usb:" FAKE_USB_SERIAL, "");
  } else if (sender->kind == GENTL) {
    *bench = open_grabber (place == 0 ? "Link0" : "Link1",
                           g_rand_boolean (random) ? "Device.TestRefusesMemory=1" : "");
  } else {
    *bench = new_bench ("");
    OK (gg_camera_set_receiver (
        bench->camera, sender->kind == GIGE_DIRECT ? GG_RECEIVER_DIRECT : GG_RECEIVER_ARAVIS,
        &test_error));
    /* Several packets to a frame, and ids that wrap within the round. */
    set_features (bench->camera, "GevSCPSPacketSize=576 SimFirstId=65520");
  }
  set_features (bench->camera, settings);
}

Sender *
open_sender (Kind kind, Fault fault, const Recipe *sensor, guint place, GRand *random)
{
  Sender *sender = g_new (Sender, 1);

  *sender = (Sender){.kind = kind, .fault = fault, .sensor = *sensor};
  if (kind == FEED) {
    sender->feed = new_feed (sensor);
    sender->bench.source = gg_feed_get_source (sender->feed);
  } else if (kind == REPLAY) {
    open_recorded (sender, place, random);
  } else {
    open_camera (sender, place, random);
  }
  if (sender->bench.stream == NULL)
    sender->bench.stream = new_stream (sender->bench.source, "");
  return sender;
}

static void
join_feeder (Sender *sender)
{
  g_atomic_int_set (&sender->is_paused, TRUE);
  if (sender->feeder != NULL)
    g_thread_join (g_steal_pointer (&sender->feeder));
}

void
close_sender (Sender *sender)
{
  join_feeder (sender);
  clear_bench (&sender->bench);
  if (sender->kind == USB)
    fake_usb_unplug ();
  g_free (sender);
}

/* What it gives up has the pattern of another frame, which must never show. */
static gpointer
feed_frames (gpointer data)
{
  Sender *sender = data;
  gsize size = oracle_count_payload_bytes (&sender->sensor);

  for (guint turn = 0; !g_atomic_int_get (&sender->is_paused); turn++) {
    g_usleep (FEED_PERIOD_US);
    GgFeedBuffer *buffer = gg_feed_take_buffer (sender->feed, FEED_PERIOD_US, NULL);
    gboolean gives_up = g_atomic_int_get (&sender->is_faulty) && turn % 3 == 0;

    if (buffer == NULL)
      continue;
    fill_counter (gg_feed_buffer_get_data (buffer), size,
                  (guint64) g_atomic_int_get (&sender->n_fed) + (gives_up ? 100 : 1));
    if (sender->fault == DAMAGE)
      gg_feed_report_rows (sender->feed, buffer, (guint) sender->sensor.height / 2, NULL);
    if (gives_up) {
      gg_feed_discard (sender->feed, buffer);
      continue;
    }
    /* Counted first, so that no frame is on its way that the count lacks. */
    g_atomic_int_inc (&sender->n_fed);
    if (!gg_feed_submit (sender->feed, buffer, NULL))
      g_atomic_int_add (&sender->n_fed, -1);
  }
  return NULL;
}

void
resume_sender (Sender *sender)
{
  g_atomic_int_set (&sender->is_paused, FALSE);
  if (sender->kind == FEED)
    sender->feeder = g_thread_new ("feeder", feed_frames, sender);
  else if (sender->kind != REPLAY)
    set_features (sender->bench.camera, "TriggerMode=Off");
}

void
pause_sender (Sender *sender)
{
  join_feeder (sender);
  if (sender->bench.camera != NULL)
    set_features (sender->bench.camera, "TriggerMode=On SimFrameLossRatio=0 SimTruncateRatio=0");
  if (sender->bench.simulator != NULL)
    inject (sender->bench.simulator, "SimLossRatio=0");
}

void
send_one_more (Sender *sender)
{
  if (sender->bench.camera == NULL)
    return;

  guint64 n_sent = count_sent (sender);
  set_features (sender->bench.camera, "TriggerSoftware");
  EVENTUALLY (count_sent (sender) > n_sent);
}

void
begin_fault (Sender *sender)
{
  if (sender->kind == FEED)
    g_atomic_int_set (&sender->is_faulty, TRUE);
  else if (sender->kind != REPLAY)
    set_features (sender->bench.camera,
                  sender->fault == LOSS ? "SimFrameLossRatio=0.3" : "SimTruncateRatio=0.3");
  if (sender->bench.simulator != NULL && sender->fault == LOSS)
    inject (sender->bench.simulator,
            "SimLossRatio=0.02 SimReorderRatio=0.05 SimDuplicateRatio=0.05");
}

void
have_outage (Sender *sender)
{
  Bench *bench = &sender->bench;

  if (bench->camera == NULL)
    return;
  if (sender->kind == USB) {
    sender->n_sent_before_replugging = count_sent (sender);
    fake_usb_unplug ();
    EVENTUALLY (gg_stream_get_state (bench->stream) == GG_STATE_RECONNECTING);
    fake_usb_plug ();
  } else if (sender->kind == GENTL) {
    set_features (bench->camera, "SimOutageTime=100 DeviceReset");
  } else {
    inject (bench->simulator, "SimOutageTime=100 SimTakeOver");
  }
  EVENTUALLY (gg_stream_get_reconnect_count (bench->stream) == 1 &&
              gg_stream_get_state (bench->stream) == GG_STATE_RUNNING);
}

guint64
count_sent (Sender *sender)
{
  gint64 n_sent = 0;

  if (sender->bench.camera == NULL)
    return sender->kind == FEED ? (guint64) g_atomic_int_get (&sender->n_fed) : N_REPLAYED;
  OK (gg_camera_get_integer (sender->bench.camera, "SimFramesSent", &n_sent, &test_error));
  return sender->n_sent_before_replugging + (guint64) n_sent;
}

guint64
read_number (const Sender *sender, GgFrame *frame)
{
  gint64 number = (gint64) gg_frame_get_id (frame);

  REQUIRE (sender->bench.camera == NULL ||
               gg_frame_get_chunk_integer (frame, "ChunkCounterValue", &number),
           "The frame has no counter");
  return (guint64) number;
}
