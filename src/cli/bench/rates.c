/* Rates from a feed to a callback. They show the bridge's ceiling, which is far above any camera's.
 */
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"

/* Takes turns with the baseline, so that a drifting machine treats both alike. */
static gboolean
race (Trial trial, Bare bare, guint n_rounds, Figures *figures, GError **error)
{
  double ours[N_ROUNDS], theirs[N_ROUNDS];
  BareFigures baseline = {0};

  bare.width = trial.work->width;
  bare.height = trial.work->height;
  bare.n_buffers = count_buffers (trial.work);
  bare.seconds = ROUND_SECONDS;
  for (guint round = 0; round < n_rounds; round++) {
    trial.checks_output = round == 0;
    if (!run_bare (&bare, &baseline, error) || !run_trial (&trial, error))
      return FALSE;
    ours[round] = trial.gigabytes_per_second;
    theirs[round] = baseline.gigabytes_per_second;
  }
  *figures = (Figures){find_quantile (ours, n_rounds, 0.5), find_quantile (theirs, n_rounds, 0.5)};
  return TRUE;
}

const Work link_works[N_LINK_WORKS] = {{"BayerRG8", 1920, 1080, "", 0},
                                       {"BayerRG8", 2448, 2048, "", 1},
                                       {"BayerRG8", 3648, 2748, "", 2},
                                       {"BayerRG8", 5328, 4608, "", 3}};

/* The variant is the size's place above. Each is measured once, for its own row and for the worst.
 */
gboolean
measure_link (const Work *work, Figures *figures, GError **error)
{
  static Figures known[G_N_ELEMENTS (link_works)];
  Figures *own = &known[work->variant];
  gboolean ok = own->value > 0 ||
                race ((Trial){.work = &link_works[work->variant]}, (Bare){0}, N_ROUNDS, own, error);

  *figures = *own;
  return ok;
}

gboolean
measure_worst_link (const Work *work G_GNUC_UNUSED, Figures *figures, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (link_works); i++) {
    Figures one;
    if (!measure_link (&link_works[i], &one, error))
      return FALSE;
    if (i == 0 || one.value / one.baseline < figures->value / figures->baseline)
      *figures = one;
  }
  return TRUE;
}

gboolean
measure_pageable (const Work *work, Figures *figures, GError **error)
{
  return race ((Trial){.work = work}, (Bare){.step = STEP_NPP_DEMOSAIC, .is_pageable = TRUE}, 3,
               figures, error);
}

gboolean
measure_round_trip (const Work *work, Figures *figures, GError **error)
{
  return race ((Trial){work, .has_host_copy = TRUE}, (Bare){.downloads = TRUE}, N_ROUNDS, figures,
               error);
}

gboolean
measure_small_frames (const Work *work, Figures *figures, GError **error)
{
  gboolean ok = race ((Trial){.work = work}, (Bare){.step = STEP_KERNEL}, N_ROUNDS, figures, error);

  figures->value *= 1e9 / (double) get_frame_bytes (work);
  figures->baseline *= 1e9 / (double) get_frame_bytes (work);
  return ok;
}

/* The variant is the number of streams. */
gboolean
measure_streams (const Work *work, Figures *figures, GError **error)
{
  return race ((Trial){work, .n_streams = (guint) work->variant}, (Bare){0}, 3, figures, error);
}

gboolean
measure_cpu (const Work *work, Figures *figures, GError **error)
{
  Trial trial = {work, .is_on_cpu = TRUE, .has_host_copy = TRUE, .checks_output = TRUE};
  gboolean ok = run_trial (&trial, error);

  /* A gigabit camera sends 125 million 8-bit pixels a second. */
  *figures = (Figures){1000 * trial.gigabytes_per_second, 125};
  return ok;
}
