/* The estimate of a camera's clock, from made-up samples. */
#include "rig/clock.h"
#include "support/harness.h"

#include <stdlib.h>

static guint64
read_camera (gint64 host_ns, double drift_ppm)
{
  return G_GUINT64_CONSTANT (1700000000000000000) +
         (guint64) ((double) host_ns * (1 + drift_ppm / 1e6));
}

/* Most samples are late by up to 3 ms, and one in twenty by up to 300 ms. */
START_TEST (follows_drift_through_delays)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (int drift_ppm = -200; drift_ppm <= 200; drift_ppm += 100) {
    GgClock clock = {0};
    for (gint64 host_ns = 0; host_ns < 100000000000; host_ns += 10000000) {
      gint64 delay_ns = g_rand_int_range (
          random, 0, g_rand_int_range (random, 0, 20) == 0 && host_ns > 0 ? 300000000 : 3000000);
      gg_clock_add (&clock, read_camera (host_ns, drift_ppm), G_MININT64, host_ns + delay_ns);
      gint64 error_ns = gg_clock_to_host_ns (&clock, read_camera (host_ns, drift_ppm)) - host_ns;
      REQUIRE (llabs (error_ns) < (host_ns < 20000000000 ? 3000000 : 100000), "%d ns off",
               (int) error_ns);
    }
    ck_assert_double_eq_tol (-1e6 * clock.slope, drift_ppm, 5);
  }
}
END_TEST

START_TEST (starts_anew_when_the_clock_jumps)
{
  static const gint64 jumps_ns[] = {-5000000000, -50000000, 50000000, 1000000000000000};

  for (gsize i = 0; i < G_N_ELEMENTS (jumps_ns); i++) {
    GgClock clock = {0};
    for (gint64 host_ns = 0; host_ns < 20000000000; host_ns += 500000000) {
      guint64 camera_ns =
          read_camera (host_ns, 0) + (guint64) (host_ns >= 10000000000 ? jumps_ns[i] : 0);
      gg_clock_add (&clock, camera_ns, host_ns - 100000, host_ns + 100000);
      ck_assert_int_lt (llabs (gg_clock_to_host_ns (&clock, camera_ns) - host_ns), 200000);
    }
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, follows_drift_through_delays, starts_anew_when_the_clock_jumps)
