/* A cable that is pulled: the camera and the host are in two namespaces, joined by a veth pair. */
#include "support/cameras.h"
#include "support/namespace.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

static int host_namespace, camera_namespace;

static int
open_namespace (void)
{
  return open ("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
}

static void
run_in (int namespace, const char *command)
{
  int status = 0;

  ck_assert_int_eq (setns (namespace, CLONE_NEWNET), 0);
  OK (g_spawn_command_line_sync (command, NULL, NULL, &status, &test_error));
  REQUIRE (status == 0, "%s failed", command);
  ck_assert_int_eq (setns (host_namespace, CLONE_NEWNET), 0);
}

static GgSimulator *
connect_camera (void)
{
  host_namespace = open_namespace ();
  ck_assert (enter_own_network ());
  camera_namespace = open_namespace ();

  g_autofree char *add =
      g_strdup_printf ("ip link add camera type veth peer name host netns /proc/%d/fd/%d",
                       getpid (), host_namespace);
  run_in (camera_namespace, add);
  run_in (camera_namespace, "ip address add 192.0.2.2/24 dev camera");
  run_in (camera_namespace, "ip link set camera up");
  run_in (host_namespace, "ip address add 192.0.2.1/24 dev host");
  run_in (host_namespace, "ip link set host up");

  /* Sockets stay in the namespace in which they were made. */
  ck_assert_int_eq (setns (camera_namespace, CLONE_NEWNET), 0);
  GgSimulator *simulator = gg_simulator_new ("192.0.2.2", NULL, &test_error);
  ck_assert_int_eq (setns (host_namespace, CLONE_NEWNET), 0);
  OK (simulator);
  return simulator;
}

static void
cut_link (Bench *bench, gulong seconds)
{
  run_in (camera_namespace, "ip link set camera down");
  for (gint64 end_us = g_get_monotonic_time () + (gint64) seconds * G_USEC_PER_SEC;
       g_get_monotonic_time () < end_us;) {
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (bench->stream, 10000, NULL);
    ck_assert (frame == NULL || require_intact (frame) > 0);
  }
  run_in (camera_namespace, "ip link set camera up");
  catch_up (bench);
}

START_TEST (survives_cuts_of_one_and_ten_seconds)
{
  g_auto (Bench) bench = open_bench (connect_camera (), "gige:192.0.2.2", "");
  gint64 packet_size = 0;

  /* A size from a network with jumbo frames, which this one cannot carry. */
  set_features (bench.camera, COUNTING "AcquisitionFrameRate=50 GevSCPSPacketSize=9000");
  OK (gg_stream_start (bench.stream, &test_error));
  catch_up (&bench);
  OK (gg_camera_get_integer (bench.camera, "GevSCPSPacketSize", &packet_size, &test_error));
  ck_assert (packet_size > 1400 && packet_size <= 1500);

  cut_link (&bench, 1);
  ck_assert_uint_eq (gg_stream_get_reconnect_count (bench.stream), 0);
  ck_assert_uint_gt (counted (bench.stream, GG_COUNTER_MISSED), 10);
  cut_link (&bench, 10);
  ck_assert_uint_eq (gg_stream_get_reconnect_count (bench.stream), 1);
}
END_TEST

TEST_MAIN (NEEDS_ISOLATION | NEEDS_IP, survives_cuts_of_one_and_ten_seconds)
