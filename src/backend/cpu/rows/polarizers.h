/* The polar step. What is linear in the angles is found for each cell first, so that a mosaic has
 * fewer planes to demosaic. */
#pragma once

#include "backend/cpu/rows/load.h"
#include "backend/cpu/rows/mosaic.h"
#include "polar.h"

static int
is_made_of_stokes (GgPolar polar)
{
  return polar == GG_POLAR_DOLP || polar == GG_POLAR_AOLP;
}

STEP void
combine_angles (GgAngles weights, const float *upper, const float *lower, int n,
                float *restrict out)
{
  for (int i = 0; i < n; i++)
    out[i] = (weights.at_90 * upper[2 * i] + weights.at_0 * lower[2 * i + 1]) +
             (weights.at_45 * upper[2 * i + 1] + weights.at_135 * lower[2 * i]);
}

/* Fills a plane with the component, or three with Stokes's. The area is in cells. */
static void
prepare_polar (const GgJob *job, int component, GgRect area, Plane *planes)
{
  const GgPolar polar = job->develop.polar;
  const int halo = job->input.is_mosaic, n = area.width + 2 * halo;
  float samples[2][MAX_READ];

  for (int row = -halo; row < area.height + halo; row++) {
    for (int i = 0; i < 2; i++)
      load_row (job, 1, 2 * (area.x - halo), 2 * (area.y + row) + i, 2 * n, samples[i], 0);
    for (int i = 0; i < (is_made_of_stokes (polar) ? 3 : 1); i++)
      combine_angles (gg_px_weigh_angles (polar, component + i), samples[0], samples[1], n,
                      plane_row (&planes[i], row) - halo);
  }
}

STEP void
polar_row (const GgJob *job, GgRect area, Plane *planes, int row, Row *stokes, Row *out)
{
  const GgInput *in = &job->input;
  const GgPolar polar = job->develop.polar;
  const float full_scale = in->full_scale;
  const int n = area.width, n_channels = gg_job_count_channels (job);

  for (int i = 0; i < (is_made_of_stokes (polar) ? 3 : 1); i++) {
    Row *to = is_made_of_stokes (polar) ? &stokes[i] : out;
    if (in->is_mosaic)
      demosaic_bilinear (in, find_site (in, area.x, area.y + row), plane_row (&planes[i], row), n,
                         to);
    else
      copy_floats (to->c[0], plane_row (&planes[i], row), n);
  }
  for (int c = 0; c < n_channels; c++) {
    const float *s0 = stokes[0].c[c], *s1 = stokes[1].c[c], *s2 = stokes[2].c[c];
    if (polar == GG_POLAR_DOLP) {
      GG_INDEPENDENT
      for (int i = 0; i < n; i++)
        out->c[c][i] = full_scale * gg_px_find_dolp (s0[i], s1[i], s2[i]);
    } else if (polar == GG_POLAR_AOLP) {
      GG_INDEPENDENT
      for (int i = 0; i < n; i++)
        out->c[c][i] = full_scale * gg_px_find_aolp (s1[i], s2[i]);
    }
  }
}
