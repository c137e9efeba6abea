/* Blocks of the developed image: linear mono or RGB, after the matrix. */
#pragma once

#include "backend/cpu/rows/best.h"
#include "backend/cpu/rows/denoise.h"
#include "backend/cpu/rows/neural.h"
#include "backend/cpu/rows/polarizers.h"

typedef struct {
  const GgJob *job;
  int x, y;      /* the input pixel at which the developed region begins */
  int component; /* of the polar step */
  GgRect area;   /* the block, but with its corner in input pixels */
  Plane planes[3];
  union {
    Best best;
    Neural neural;
    Row stokes[3];
  };
} Developer;

static GgRect
to_cells (GgRect area)
{
  return (GgRect){area.x / 2, area.y / 2, area.width, area.height};
}

/* The block may be 2 pixels larger each way than others. */
STEP void
prepare_developed (Developer *developer, GgRect block)
{
  const GgJob *job = developer->job;
  const int binning = job->geometry.binning;
  const GgRect area = {developer->x + binning * block.x, developer->y + binning * block.y,
                       block.width, block.height};
  Plane *planes = developer->planes;

  developer->area = area;
  switch (job->develop.method) {
  case GG_METHOD_BILINEAR:
    load_block (job, 0, area, 1, planes);
    break;
  case GG_METHOD_MALVAR:
    load_block (job, 0, area, 2, planes);
    break;
  case GG_METHOD_BEST:
    load_block (job, 0, area, BEST_HALO, planes);
    find_differences (&job->input, area, planes, &developer->best, planes + 1);
    break;
  case GG_METHOD_NEURAL:
    load_block (job, 0, area, NEURAL_HALO, planes);
    find_corrections (&job->input, area, planes, &developer->neural, planes + 1);
    break;
  case GG_METHOD_POLAR:
    prepare_polar (job, developer->component, to_cells (area), planes);
    break;
  case GG_METHOD_DENOISE:
    prepare_denoising (job, area, planes);
    break;
  default:
    /* The others need no neighbours, and read each row when it is asked for. */
    break;
  }
}

STEP void
apply_matrix (const GgJob *job, int n, Row *restrict row)
{
  const float *m = job->develop.matrix, lowest = job->input.lowest, highest = job->input.highest;

  for (int i = 0; i < n; i++) {
    float r = row->c[0][i], g = row->c[1][i], b = row->c[2][i];
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      row->c[c][i] =
          gg_px_clip (m[3 * c] * r + m[3 * c + 1] * g + m[3 * c + 2] * b, lowest, highest);
  }
}

STEP void
bin_row (const GgJob *job, int x, int y, int n, Row *out)
{
  float samples[2][MAX_READ];

  for (int i = 0; i < 2; i++)
    load_inside (job, x, y + i, 2 * n, samples[i], 0);
  bin_cells (find_site (&job->input, x, y), samples[0], samples[1], n, out);
}

STEP void
get_developed_row (Developer *developer, int row, Row *out)
{
  const GgJob *job = developer->job;
  const GgInput *in = &job->input;
  const int x = developer->area.x, y = developer->area.y + row, n = developer->area.width;
  const float *samples = plane_row (&developer->planes[0], row);
  const float *extra = plane_row (&developer->planes[1], row);
  const Site site = find_site (in, x, y);

  switch (job->develop.method) {
  case GG_METHOD_MONO:
  case GG_METHOD_COLOUR:
    load_inside (job, x, y, n, (float *) out->c, STRIDE);
    break;
  case GG_METHOD_BIN2:
    bin_row (job, x, y + row, n, out);
    break;
  case GG_METHOD_BILINEAR:
    demosaic_bilinear (in, site, samples, n, out);
    break;
  case GG_METHOD_MALVAR:
    demosaic_malvar (in, site, samples, n, out);
    break;
  case GG_METHOD_BEST:
    demosaic_row (in, GG_METHOD_BEST, site, samples, extra, n, out);
    break;
  case GG_METHOD_NEURAL:
    demosaic_row (in, GG_METHOD_NEURAL, site, samples, extra, n, out);
    break;
  case GG_METHOD_POLAR:
    polar_row (job, to_cells (developer->area), developer->planes, row, developer->stokes, out);
    break;
  case GG_METHOD_DENOISE:
    denoise_row (job, samples, x, y, n, out->c[0]);
    break;
  }
  if (job->develop.has_matrix && gg_job_count_channels (job) == 3)
    apply_matrix (job, n, out);
}
