/* A seeded sequence of what happens to a running camera, with the simulator's counts as the truth.
 */
#include "support/cameras.h"
#include "support/fake-device.h"

#if GG_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "frame/frame.h"

typedef struct {
  Bench bench;
  GRand *random;
  guint64 last_number;
  guint n_reconnects;
} Scene;

static GgFrame *
take (Scene *scene)
{
  GgFrame *frame = next_frame (scene->bench.stream);
  guint64 number = require_intact (frame);

  REQUIRE (number > scene->last_number, "Frame %u came after %u", (guint) number,
           (guint) scene->last_number);
  scene->last_number = number;
  return frame;
}

static void
take_until (Scene *scene, guint n_more)
{
  for (guint64 end = ask_simulator (&scene->bench, "SimFramesSent") + n_more;
       scene->last_number < end;)
    gg_frame_unref (take (scene));
}

static void
have_a_long_outage (Scene *scene)
{
  g_autofree char *skip =
      g_strdup_printf ("SimSkipFrames=%d", g_rand_int_range (scene->random, 33000, 200000));

  take_until (scene, 10);
  inject (scene->bench.simulator, skip);
  take_until (scene, 10);
}

static void
repeat_late (Scene *scene)
{
  take_until (scene, 200);
  inject (scene->bench.simulator, "SimLateFrameRatio=0.3 SimLatePacketRatio=0.02");
  take_until (scene, 100);
  inject (scene->bench.simulator, "SimLateFrameRatio=0 SimLatePacketRatio=0");
}

static void
stop_consuming (Scene *scene)
{
  guint64 end = ask_simulator (&scene->bench, "SimFramesSent") + 300;
  EVENTUALLY (ask_simulator (&scene->bench, "SimFramesSent") > end);
}

/* A frame is released meanwhile that was used on the very stream. */
static void
capture_a_graph (Scene *scene)
{
  g_autoptr (GgFrame) frame = take (scene);
  g_autoptr (GgDevice) device = gg_device_ref (frame->context->device);
  GgQueue *queue = device->ops->queue_new (device, NULL);

  OK (gg_frame_add_cuda_stream (frame, queue, &test_error));
  fake_capture (queue);
#if GG_HAS_CUDA
  cudaGraph_t graph = NULL;
  gsize n_nodes = 1;
  ck_assert (!test_backend_is ("cuda") ||
             cudaStreamBeginCapture ((cudaStream_t) queue, cudaStreamCaptureModeGlobal) ==
                 cudaSuccess);
#endif
  g_clear_pointer (&frame, gg_frame_unref);
  OK (set_pipeline (scene->bench.stream, "side", "resize=640x480"));
  take_until (scene, 20);
  OK (gg_stream_set_pipeline (scene->bench.stream, "side", NULL, &test_error));
  take_until (scene, 20);
#if GG_HAS_CUDA
  if (test_backend_is ("cuda")) {
    ck_assert_int_eq (cudaStreamEndCapture ((cudaStream_t) queue, &graph), cudaSuccess);
    ck_assert (cudaGraphGetNodes (graph, NULL, &n_nodes) == cudaSuccess && n_nodes == 0);
    cudaGraphDestroy (graph);
  }
#endif
  fake_capture (NULL);
  gg_wait_for_cleanup ();
  take_until (scene, 200);
  device->ops->queue_free (device, queue);
}

static void
note_loss (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer cause)
{
  if (state == GG_STATE_RECONNECTING)
    g_string_assign (cause, error->message);
}

static void
await_return (Scene *scene)
{
  scene->n_reconnects++;
  EVENTUALLY (gg_stream_get_reconnect_count (scene->bench.stream) == scene->n_reconnects);
}

static void
be_taken_over (Scene *scene)
{
  g_autoptr (GString) cause = g_string_new ("");

  gg_stream_attach_state (scene->bench.stream, NULL, note_loss, cause, NULL);
  inject (scene->bench.simulator, "SimOutageTime=60000 SimTakeOver");
  EVENTUALLY (cause->len > 0);
  REQUIRE (strstr (cause->str, "another program") != NULL, "%s", cause->str);
  gg_stream_attach_state (scene->bench.stream, NULL, NULL, NULL, NULL);
  inject (scene->bench.simulator, "SimOutageTime=1 SimTakeOver");
  await_return (scene);
}

static GgSimulator *plugged;

static gboolean
do_nothing (GgStage *stage G_GNUC_UNUSED, GgImage *input G_GNUC_UNUSED,
            GgImage *output G_GNUC_UNUSED, gpointer cuda_stream G_GNUC_UNUSED,
            gpointer state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return TRUE;
}

/* A set-up runs after the camera has taken the new region, and before the acquisition starts. */
static gboolean
pull_the_plug (GgStage *stage, GgImage *input G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED,
               GError **error G_GNUC_UNUSED)
{
  if (plugged != NULL)
    inject (g_steal_pointer (&plugged), "SimOutageTime=3000 SimStall");
  gg_stage_set_function (stage, do_nothing, NULL, NULL);
  return TRUE;
}

static void
be_lost_in_a_change (Scene *scene)
{
  OK (set_pipeline (scene->bench.stream, "plug", "stage=plug"));
  plugged = scene->bench.simulator;
  FAILS (gg_camera_set (scene->bench.camera, "Height", "100", &test_error), GG_ERROR_CAMERA, "");
  await_return (scene);
  OK (gg_stream_set_pipeline (scene->bench.stream, "plug", NULL, &test_error));
  require_feature (scene->bench.camera, "Height", "100");
}

static void
play (void (*const *events) (Scene *), guint count, guint n_rounds, Scene *scene)
{
  scene->bench = new_bench ("");
  scene->random = g_rand_new_with_seed (test_seed ());
  set_features (scene->bench.camera,
                COUNTING "Width=64 Height=48 AcquisitionFrameRate=500 SimFirstId=65000");
  OK (gg_stream_start (scene->bench.stream, &test_error));
  for (guint round = 0; round < n_rounds; round++)
    for (guint i = 0, first = (guint) g_rand_int_range (scene->random, 0, (gint) count); i < count;
         i++) {
      take_until (scene, 1);
      events[(first + i) % count](scene);
    }
  take_until (scene, 1);
  g_rand_free (scene->random);
}

START_TEST (every_frame_is_delivered_once_or_counted)
{
  static void (*const events[]) (Scene *) = {have_a_long_outage, repeat_late, stop_consuming,
                                             capture_a_graph};
  const char *rounds = g_getenv ("GPUGRAB_TEST_ROUNDS");
  Scene scene = {0};

  play (events, G_N_ELEMENTS (events),
        rounds != NULL ? (guint) g_ascii_strtoull (rounds, NULL, 10) : 2, &scene);
  settle (&scene.bench);
  clear_bench (&scene.bench);
}
END_TEST

/* What a camera sends while it is not ours cannot be known, so the reconnection is what counts. */
START_TEST (a_camera_that_is_gone_is_reported_and_comes_back)
{
  static void (*const events[]) (Scene *) = {be_taken_over, be_lost_in_a_change};
  Scene scene = {0};

  OK (gg_stage_register ("plug", pull_the_plug, NULL, NULL, &test_error));
  play (events, G_N_ELEMENTS (events), 1, &scene);
  gg_stream_stop (scene.bench.stream);
  ck_assert_uint_le (count_all (scene.bench.stream), ask_simulator (&scene.bench, "SimFramesSent"));
  clear_bench (&scene.bench);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, every_frame_is_delivered_once_or_counted,
           a_camera_that_is_gone_is_reported_and_comes_back)
