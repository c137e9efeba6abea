/* Patches of the output: the resized image flipped, rotated and set into its letterbox. */
#pragma once

#include "backend/cpu/rows/resize.h"
#include "backend/cpu/rows/write.h"

/* With the axes swapped, a patch is less flat, so that the rows written are long enough too. */
#define TURNED_WIDTH 256
#define TURNED_HEIGHT 96

_Static_assert((TURNED_WIDTH + AREA_PADDING) * TURNED_HEIGHT <= AREA_FLOATS, "An area must fit");

/* A patch of a shrunk image is cut so that it reads about this many rows. */
#define ROWS_TO_READ (2 * BLOCK_HEIGHT)

typedef struct {
  Resizer resizer;
  Writer writer;
  Row row;
} Placer;

typedef struct {
  int width, height;
} Size;

/* As many output pixels as are made of `n_read`, but an even number from 2 to `most`. */
static int
fit_side (int n_read, int n_in, int n_out, int most)
{
  int64_t side = n_in == n_out ? most : (int64_t) (n_read - 2) * n_out / n_in;
  return side < 2 ? 2 : side < most ? (int) side & ~1 : most;
}

static Size
choose_patch (const GgGeometry *g)
{
  if (g->transpose)
    return (Size){fit_side (TURNED_HEIGHT, g->height, g->content.width, TURNED_HEIGHT),
                  fit_side (BLOCK_WIDTH, g->width, g->content.height, TURNED_WIDTH)};
  return (Size){fit_side (BLOCK_WIDTH, g->width, g->content.width, BLOCK_WIDTH),
                fit_side (ROWS_TO_READ, g->height, g->content.height, BLOCK_HEIGHT)};
}

STEP void
gather_line (const float *first, int step, int n, float *restrict out)
{
  if (step == 1)
    copy_floats (out, first, n);
  else if (step == -1)
    for (int i = 0; i < n; i++)
      out[i] = first[-i];
  else
    for (int i = 0; i < n; i++)
      out[i] = first[i * step];
}

/* Takes the channels of a warped row to the mean of what each pixel shows. */
STEP void
divide_by_coverage (int n_channels, int n, Row *row)
{
  float *coverage = row->c[COVERAGE], scales[BLOCK_WIDTH];

  for (int i = 0; i < n; i++) {
    scales[i] = coverage[i] > 1e-20f ? 1 / coverage[i] : 0;
    /* Weights that should add up to one must not let a trace of the fill in. */
    coverage[i] = coverage[i] > 0.99999f ? 1 : coverage[i];
  }
  for (int c = 0; c < n_channels; c++)
    for (int i = 0; i < n; i++)
      row->c[c][i] *= scales[i];
}

/* From a part of the output's content to the resized image. */
static GgRect
find_area (const Resizer *resizer, const GgGeometry *g, GgRect shown)
{
  int x = shown.x - g->content.x, y = shown.y - g->content.y;
  GgRect area = g->transpose ? (GgRect){y, x, shown.height, shown.width}
                             : (GgRect){x, y, shown.width, shown.height};

  if (g->mirror_x)
    area.x = resizer->width - area.x - area.width;
  if (g->mirror_y)
    area.y = resizer->height - area.y - area.height;
  return area;
}

static GgRect
intersect (GgRect a, GgRect b)
{
  int x = gg_px_max (a.x, b.x), y = gg_px_max (a.y, b.y);
  GgRect both = {x, y, gg_px_min (a.x + a.width, b.x + b.width) - x,
                 gg_px_min (a.y + a.height, b.y + b.height) - y};

  return both.width > 0 && both.height > 0 ? both : (GgRect){a.x, a.y, 0, 0};
}

static void
place_patch (Placer *placer, const GgJob *job, GgRect patch)
{
  const GgGeometry *g = &job->geometry;
  Resizer *resizer = &placer->resizer;
  Row *row = &placer->row;
  const GgRect shown = intersect (patch, g->content), area = find_area (resizer, g, shown);
  const int is_warped = g->warp != GG_WARP_NONE, indent = shown.x - patch.x;
  const unsigned planes = find_planes (job);
  int first = 0, across = 0, down = 0;

  if (shown.width > 0) {
    make_area (resizer, job, area);
    first =
        (g->mirror_x ? area.width - 1 : 0) + (g->mirror_y ? area.height - 1 : 0) * resizer->stride;
    across = g->mirror_x ? -1 : 1;
    down = g->mirror_y ? -resizer->stride : resizer->stride;
  }

  for (int y = patch.y; y < patch.y + patch.height; y++) {
    const int n = y >= shown.y && y < shown.y + shown.height ? shown.width : 0;
    const int has_fill = n < patch.width;

    for (int c = 0; c < 4; c++) {
      if (has_fill)
        clear_floats (row->c[c], patch.width);
      if (n > 0 && planes >> c & 1)
        gather_line (resizer->planes[c] + first + (y - shown.y) * (g->transpose ? across : down),
                     g->transpose ? down : across, n, row->c[c] + indent);
    }
    if (is_warped)
      divide_by_coverage (gg_job_count_channels (job), patch.width, row);
    else if (has_fill)
      for (int i = 0; i < n; i++)
        row->c[COVERAGE][indent + i] = 1;
    write_row (&placer->writer, row, is_warped || has_fill, patch.x, y, patch.width);
  }
}

/* For a job without geometry, whose blocks are the output's. */
static void
place_block (Placer *placer, GgRect block)
{
  prepare_cropped (&placer->resizer.cropper, block);
  for (int row = 0; row < block.height; row++) {
    get_cropped_row (&placer->resizer.cropper, row, &placer->row);
    write_row (&placer->writer, &placer->row, 0, block.x, block.y + row, block.width);
  }
}
