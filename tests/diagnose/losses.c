/* Each cause of loss is brought about, and must be the one that is named. */
#include "support/cameras.h"

#include <netinet/in.h>
#include <sys/socket.h>

static guint64
count_lost (Bench *bench)
{
  return counted (bench->stream, GG_COUNTER_INCOMPLETE) +
         counted (bench->stream, GG_COUNTER_STARVED) + counted (bench->stream, GG_COUNTER_MISSED);
}

static void
start (Bench *bench, const char *settings)
{
  set_features (bench->camera, COUNTING);
  set_features (bench->camera, settings);
  OK (gg_stream_start (bench->stream, &test_error));
}

/* Takes frames `pause_us` apart until some are lost. The diagnosis must then be of `topic`. */
static void
require_cause (Bench *bench, gulong pause_us, const char *topic, const char *remedy)
{
  for (gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US; count_lost (bench) < 20;
       g_usleep (pause_us)) {
    g_autoptr (GgFrame) frame G_GNUC_UNUSED = gg_stream_pop_frame (bench->stream, 10000, NULL);
    REQUIRE (g_get_monotonic_time () < deadline_us, "No frames were lost");
  }
  gg_stream_stop (bench->stream);
  gg_wait_for_cleanup ();

  g_autofree char *line = gg_stream_diagnose (bench->stream);
  g_autoptr (GgFindings) findings = gg_findings_new_for_stream (bench->stream);
  gboolean is_named = FALSE;
  for (guint i = 0; i < gg_findings_get_count (findings); i++)
    is_named |= g_str_equal (gg_findings_get_topic (findings, i), topic) &&
                g_str_has_prefix (line, gg_findings_get_text (findings, i));
  REQUIRE (is_named && strstr (line, remedy) != NULL && strchr (line, '\n') == NULL, "Not %s: %s",
           topic, line);
}

START_TEST (a_healthy_stream_draws_no_warning)
{
  g_auto (Bench) bench = new_bench ("");

  start (&bench, "AcquisitionFrameRate=50");
  for (int i = 0; i < 20; i++)
    gg_frame_unref (next_frame (bench.stream));
  g_autoptr (GgFindings) findings = gg_findings_new_for_stream (bench.stream);
  ck_assert_uint_eq (gg_findings_get_count (findings), 2);
  for (guint i = 0; i < 2; i++)
    ck_assert_int_eq (gg_findings_get_level (findings, i), GG_FINDING_OK);
  ck_assert_ptr_null (gg_stream_diagnose (bench.stream));
}
END_TEST

START_TEST (packet_loss)
{
  g_auto (Bench) bench = new_bench ("");
  start (&bench, "SimLossRatio=0.05 SimResend=false");
  require_cause (&bench, 0, "wire", "ethtool -G lo");
}
END_TEST

START_TEST (a_payload_that_is_no_image)
{
  g_auto (Bench) bench = new_bench ("");
  start (&bench, "SimPayload=ChunksOnly");
  require_cause (&bench, 0, "camera", "unusable");
}
END_TEST

/* net.core.rmem_max is the whole host's, so the test does to the socket what a low one would. */
START_TEST (a_small_socket_buffer)
{
  g_auto (Bench) bench = new_bench ("output=raw");
  int size = 20000;

  start (&bench, "Width=2000 Height=500 SimFlowControl=false SimResend=false "
                 "DeviceLinkThroughputLimit=12500000000");
  for (int fd = 3; fd < 200; fd++)
    setsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
  require_cause (&bench, 0, "socket", "sudo sysctl -w net.core.rmem_max=");
}
END_TEST

/* The device has nothing to compute, or under a sanitizer it would fall behind first. */
START_TEST (a_slow_consumer)
{
  g_auto (Bench) bench = new_bench ("output=raw");
  gg_stream_set_buffer_count (bench.stream, 8);
  gg_stream_set_slot_count (bench.stream, 4);
  start (&bench, "Width=64 Height=64 AcquisitionFrameRate=50");
  require_cause (&bench, 200000, "consumer", "--policy latest");
}
END_TEST

START_TEST (a_slow_device)
{
  g_auto (Bench) bench = new_bench ("resize=3000x2000 gamma=2.2 output=mono8");
  gg_stream_set_buffer_count (bench.stream, 8);
  start (&bench, "");
  require_cause (&bench, 0, "device", "--backend cuda");
}
END_TEST

START_TEST (too_few_buffers)
{
  g_auto (Bench) bench = new_bench ("resize=1000x1000");
  gg_stream_set_buffer_count (bench.stream, 1);
  start (&bench, "AcquisitionFrameRate=1000");
  require_cause (&bench, 0, "buffers", "--buffer-count 64");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, a_healthy_stream_draws_no_warning, packet_loss,
           a_payload_that_is_no_image, a_small_socket_buffer, a_slow_consumer, a_slow_device,
           too_few_buffers)
