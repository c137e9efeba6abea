/* Rates from a feed to a callback. They show the bridge's ceiling, which is far above any camera's.
 */
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"
#include "platform/system.h"

#include <sched.h>

/* Takes turns with the baseline, so that a drifting machine treats both alike. */
static gboolean
race (Trial trial, Bare bare, guint n_rounds, Figures *figures, GError **error)
{
  double ours[N_ROUNDS], theirs[N_ROUNDS];
  BareFigures baseline = {0};
  guint n_mapped = 0;

  bare.width = trial.work->width;
  bare.height = trial.work->height;
  bare.n_buffers = count_buffers (trial.work);
  bare.seconds = ROUND_SECONDS;
  for (guint round = 0; round < n_rounds; round++) {
    trial.checks_output = round == 0;
    if (!run_trial (&trial, error))
      return FALSE;
    bare.is_mapped = bare.step == STEP_KERNEL && trial.was_mapped;
    if (!run_bare (&bare, &baseline, error))
      return FALSE;
    n_mapped += trial.was_mapped;
    ours[round] = trial.gigabytes_per_second;
    theirs[round] = baseline.gigabytes_per_second;
  }
  *figures = (Figures){.value = find_quantile (ours, n_rounds, 0.5),
                       find_quantile (theirs, n_rounds, 0.5)};
  if (bare.step == STEP_KERNEL)
    note_uploads (figures, n_mapped, n_rounds);
  else if (n_mapped > 0)
    g_snprintf (figures->note, sizeof figures->note, "gpugrab read mapped memory in %u of %u turns",
                n_mapped, n_rounds);
  return TRUE;
}

const Work link_works[N_LINK_WORKS] = {{"BayerRG8", 1920, 1080, "", .variant = 0},
                                       {"BayerRG8", 2448, 2048, "", .variant = 1},
                                       {"BayerRG8", 3648, 2748, "", .variant = 2},
                                       {"BayerRG8", 5328, 4608, "", .variant = 3}};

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
  return race ((Trial){.work = work}, (Bare){.step = STEP_NPP, .work = work, .is_pageable = TRUE},
               3, figures, error);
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
  gboolean ok = race ((Trial){.work = work}, (Bare){.step = STEP_KERNEL, .overlaps = TRUE},
                      N_ROUNDS, figures, error);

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

/* A stream's threads keep to the cores of the thread that starts it. */
gboolean
measure_cpu (const Work *work, Figures *figures, GError **error)
{
  g_autofree char *core = work->variant ? g_strdup_printf ("%d", sched_getcpu ()) : NULL;
  g_autoptr (GgAffinity) affinity G_GNUC_UNUSED = gg_affinity_narrow (core);
  Trial trial = {work, .is_on_cpu = TRUE, .has_host_copy = TRUE, .checks_output = TRUE};
  gboolean ok = run_trial (&trial, error);
  cpu_set_t cores;

  /* A gigabit camera sends 125 million 8-bit pixels a second. */
  *figures = (Figures){.value = 1000 * trial.gigabytes_per_second, 125};
  if (sched_getaffinity (0, sizeof cores, &cores) == 0)
    g_snprintf (figures->note, sizeof figures->note, "cores: %d", CPU_COUNT (&cores));
  return ok;
}
