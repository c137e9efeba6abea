/* Over this run the clocks drift apart by several frame periods, and all ids wrap. */
#include "support/rigs.h"

START_TEST (eight_drifting_lossy_cameras_give_ten_thousand_sets_without_a_wrong_match)
{
  g_auto (Cell) cell = new_cell (8, "SimPulseRate=300 SimFrameLossRatio=0.01");
  guint n_complete = 0, n_sets = 0, members = 0;
  gint64 offset_ns = 0;
  double drift_ppm = 0;

  OK (gg_rig_start (cell.rig, &test_error));
  for (; n_complete < 10000; n_sets++) {
    next_pulse (&cell, &members);
    n_complete += members == 0xFF;
    REQUIRE (n_sets < 20000, "Only %u sets are complete", n_complete);
  }
  gg_rig_stop (cell.rig);
  g_print ("%u sets, of which %u are complete\n", n_sets, n_complete);

  ck_assert_uint_gt (n_sets, n_complete + 500);
  ck_assert_uint_eq (gg_rig_get_counter (cell.rig, GG_RIG_DELIVERED_SETS), n_sets);
  for (guint i = 0; i < cell.count; i++) {
    ck_assert (gg_rig_get_clock (cell.rig, i, &offset_ns, &drift_ppm));
    ck_assert_double_eq_tol (drift_ppm, get_cell_drift_ppm (i), 10);
  }
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, eight_drifting_lossy_cameras_give_ten_thousand_sets_without_a_wrong_match)
