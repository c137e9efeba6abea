#include "support/rigs.h"

Cell
new_cell (guint count, const char *settings)
{
  Cell cell = {.count = count};
  GgStream *streams[G_N_ELEMENTS (cell.benches)];

  for (guint i = 0; i < count; i++) {
    g_autofree char *own = g_strdup_printf (
        "PixelFormat=Mono8 Width=64 Height=8 SimPattern=Instant TriggerMode=On TriggerSource=Line1 "
        "SimClockDrift=%.0f SimFirstId=%u SimSeed=%u %s",
        get_cell_drift_ppm (i), 65530 - 700 * i, test_seed () + i, settings);
    cell.benches[i] = new_bench ("");
    set_features (cell.benches[i].camera, own);
    streams[i] = cell.benches[i].stream;
  }
  OK (cell.rig = gg_rig_new (streams, count, &test_error));
  return cell;
}

void
clear_cell (Cell *cell)
{
  g_clear_pointer (&cell->rig, gg_rig_unref);
  for (guint i = 0; i < cell->count; i++)
    clear_bench (&cell->benches[i]);
}

guint64
next_pulse (Cell *cell, guint *members)
{
  g_autoptr (GgFrameSet) set = gg_rig_pop_set (cell->rig, PATIENCE_US, &test_error);
  guint64 pulse = 0, drawn = 0;

  OK (set);
  *members = 0;
  for (guint i = 0; i < cell->count; i++) {
    if (gg_frame_set_get_frame (set, i) == NULL)
      continue;
    memcpy (&drawn, host_pixels (gg_frame_set_get_frame (set, i)) + 64, sizeof drawn);
    REQUIRE (*members == 0 || drawn == pulse, "Camera %u is %d pulses off", i,
             (int) (drawn - pulse));
    pulse = drawn;
    *members |= 1u << i;
  }
  return pulse;
}
