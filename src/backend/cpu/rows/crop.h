/* Blocks of the cropped image, after any warp. For each piece of a block, a warp develops just the
 * window of the frame that the piece shows. */
#pragma once

#include "backend/cpu/rows/sharpen.h"
#include "warp.h"

#include <limits.h>

/* Narrow, since a window holds the whole bend of the piece's rows. */
#define PIECE_WIDTH 128
#define WINDOW_PIXELS 32768

/* A window with more pixels than this for each that is made is mostly unused. */
#define MAX_SPARSENESS 64

/* A point's left or top for one that lies outside. */
#define NOWHERE INT_MIN

/* A row of a piece: the upper left of the four pixels around each point, and the way from there. */
typedef struct {
  alignas (64) int left[PIECE_WIDTH], top[PIECE_WIDTH];
  float dx[PIECE_WIDTH], dy[PIECE_WIDTH];
} Points;

typedef struct {
  Sharpener sharpener;
  GgGeometry geometry; /* the job's, with the crop of the tile at hand */
  GgRect block;
  Points points[BLOCK_HEIGHT];
  Row developed;
  Pixel warped[BLOCK_HEIGHT][BLOCK_WIDTH + 4];
  Pixel window[WINDOW_PIXELS]; /* with a coverage of 1; outside the frame, all 0 */
} Cropper;

/* Into dx and dy, in input pixels. */
TEMPLATE void
warp_points (const GgGeometry *geometry, GgWarp warp, int binning, int x, int y, int n,
             Points *restrict points)
{
  GgGeometry own = *geometry;

  own.warp = warp;
  own.binning = binning;
  for (int i = 0; i < n; i++) {
    GgPoint point = gg_px_warp (&own, x + i, y);
    points->dx[i] = point.x;
    points->dy[i] = point.y;
  }
}

STEP void
find_points (const GgGeometry *geometry, const GgDevelop *develop, int x, int y, int n,
             Points *restrict points)
{
  const float width = (float) develop->width, height = (float) develop->height;
  const float scale = 1 / (float) geometry->binning, shift = 0.5f * scale - 0.5f;

  if (geometry->warp == GG_WARP_LENS)
    warp_points (geometry, GG_WARP_LENS, geometry->binning, x, y, n, points);
  else if (geometry->warp == GG_WARP_FISHEYE)
    warp_points (geometry, GG_WARP_FISHEYE, geometry->binning, x, y, n, points);
  else if (geometry->binning == 1)
    warp_points (geometry, GG_WARP_TABLE, 1, x, y, n, points);
  else
    warp_points (geometry, GG_WARP_TABLE, 2, x, y, n, points);

  for (int i = 0; i < n; i++) {
    float across = gg_px_clip (points->dx[i] * scale + shift, -1, width);
    float down = gg_px_clip (points->dy[i] * scale + shift, -1, height);
    int is_inside = (across > -1) & (down > -1) & (across < width) & (down < height);
    int left = (int) across - (across < 0), top = (int) down - (down < 0);

    points->left[i] = is_inside ? left : NOWHERE;
    points->top[i] = is_inside ? top : NOWHERE;
    points->dx[i] = across - (float) left;
    points->dy[i] = down - (float) top;
  }
}

/* Empty if all points lie outside. */
STEP GgRect
find_window (const Points *points, GgRect piece)
{
  /* Without a sign, NOWHERE is never the least; with one, never the most. */
  unsigned left = UINT_MAX, top = UINT_MAX;
  int right = NOWHERE, bottom = NOWHERE;

  for (const Points *row = points + piece.y; row < points + piece.y + piece.height; row++)
    for (int i = piece.x; i < piece.x + piece.width; i++) {
      unsigned x = (unsigned) row->left[i] + 1, y = (unsigned) row->top[i] + 1;
      left = x < left ? x : left;
      top = y < top ? y : top;
      right = gg_px_max (right, row->left[i]);
      bottom = gg_px_max (bottom, row->top[i]);
    }
  if (right == NOWHERE)
    return (GgRect){0};
  return (GgRect){(int) left - 1, (int) top - 1, right - (int) left + 3, bottom - (int) top + 3};
}

STEP void
interleave (const Row *row, int n_channels, int n, float *restrict pixels)
{
  const float *green = row->c[n_channels / 3], *blue = row->c[n_channels - 1];

  for (int i = 0; i < n; i++) {
    pixels[4 * i] = row->c[0][i];
    pixels[4 * i + 1] = green[i];
    pixels[4 * i + 2] = blue[i];
    pixels[4 * i + COVERAGE] = 1;
  }
}

static void
fill_window (Cropper *cropper, GgRect window)
{
  const GgJob *job = cropper->sharpener.developer.job;
  const int left = gg_px_max (window.x, 0), top = gg_px_max (window.y, 0);
  const int right = gg_px_min (window.x + window.width, job->develop.width);
  const int bottom = gg_px_min (window.y + window.height, job->develop.height);
  /* Blocks of one height, as a thin last one would be mostly halo. */
  const int n_rows = divide_up (bottom - top, divide_up (bottom - top, BLOCK_HEIGHT));

  if (right - left < window.width || bottom - top < window.height)
    memset (cropper->window, 0, sizeof (Pixel) * (size_t) window.width * (size_t) window.height);
  for (int y = top; y < bottom; y += n_rows)
    for (int x = left; x < right; x += BLOCK_WIDTH) {
      GgRect block = {x, y, gg_px_min (right - x, BLOCK_WIDTH), gg_px_min (bottom - y, n_rows)};
      Pixel *pixels = cropper->window + (y - window.y) * window.width + (x - window.x);

      prepare_sharpened (&cropper->sharpener, block);
      for (int row = 0; row < block.height; row++) {
        get_sharpened_row (&cropper->sharpener, row, &cropper->developed);
        interleave (&cropper->developed, gg_job_count_channels (job), block.width,
                    (float *) (pixels + row * window.width));
      }
    }
}

STEP void
sample_window (const Pixel *pixels, GgRect window, const Points *points, int first, int end,
               Pixel *restrict out)
{
  for (int i = first; i < end; i++) {
    if (points->left[i] == NOWHERE) {
      out[i] = (Pixel){0};
      continue;
    }
    const Pixel *upper =
        pixels + ((points->top[i] - window.y) * window.width + (points->left[i] - window.x));
    const Pixel *lower = upper + window.width;
    const float dx = points->dx[i], dy = points->dy[i];
    Pixel above = upper[0] * (1 - dx) + upper[1] * dx, below = lower[0] * (1 - dx) + lower[1] * dx;
    out[i] = above * (1 - dy) + below * dy;
  }
}

/* `piece` is a part of the points, which begin at the block's `column`. It is halved until its
 * window is small enough, as that of a single point is. */
static void
warp_piece (Cropper *cropper, int column, GgRect piece)
{
  GgRect window = find_window (cropper->points, piece), rest = piece;

  if ((int64_t) window.width * window.height >
      gg_px_min (WINDOW_PIXELS, MAX_SPARSENESS * piece.width * piece.height)) {
    if (piece.width > piece.height) {
      piece.width /= 2;
      rest.x += piece.width;
      rest.width -= piece.width;
    } else {
      piece.height /= 2;
      rest.y += piece.height;
      rest.height -= piece.height;
    }
    warp_piece (cropper, column, piece);
    warp_piece (cropper, column, rest);
    return;
  }
  if (window.width > 0)
    fill_window (cropper, window);
  for (int row = piece.y; row < piece.y + piece.height; row++)
    sample_window (cropper->window, window, &cropper->points[row], piece.x, piece.x + piece.width,
                   cropper->warped[row] + column);
}

/* With either of these, the whole frame is the developed region. */
static int
crops_late (const GgJob *job)
{
  return job->geometry.warp != GG_WARP_NONE || job->develop.sharpen > 0;
}

static void
aim_cropper (Cropper *cropper, const GgJob *job, int image)
{
  Developer *developer = &cropper->sharpener.developer;
  int n_components = gg_job_count_components (job), x, y;

  gg_px_find_tile (&job->geometry.tiles, image / n_components, &x, &y);
  developer->job = job;
  developer->component = image % n_components;
  developer->x = job->develop.x + (crops_late (job) ? 0 : x);
  developer->y = job->develop.y + (crops_late (job) ? 0 : y);
  cropper->geometry = job->geometry;
  cropper->geometry.crop_x = crops_late (job) ? job->geometry.crop_x + x : 0;
  cropper->geometry.crop_y = crops_late (job) ? job->geometry.crop_y + y : 0;
}

static void
prepare_cropped (Cropper *cropper, GgRect block)
{
  const GgGeometry *geometry = &cropper->geometry;

  cropper->block = block;
  if (geometry->warp == GG_WARP_NONE) {
    block.x += geometry->crop_x / geometry->binning;
    block.y += geometry->crop_y / geometry->binning;
    prepare_sharpened (&cropper->sharpener, block);
    return;
  }
  for (int column = 0; column < block.width; column += PIECE_WIDTH) {
    GgRect piece = {0, 0, gg_px_min (block.width - column, PIECE_WIDTH), block.height};

    for (int row = 0; row < block.height; row++)
      find_points (geometry, &cropper->sharpener.developer.job->develop, block.x + column,
                   block.y + row, piece.width, &cropper->points[row]);
    warp_piece (cropper, column, piece);
  }
}

/* After a warp, the channels are multiplied by the coverage. */
STEP void
get_cropped_row (Cropper *cropper, int row, Row *restrict out)
{
  const float *pixels = (const float *) cropper->warped[row];
  const int n = cropper->block.width;

  if (cropper->geometry.warp == GG_WARP_NONE) {
    get_sharpened_row (&cropper->sharpener, row, out);
    return;
  }
  GG_INDEPENDENT
  for (int i = 0; i < n; i++) {
    GG_UNROLL
    for (int c = 0; c < 4; c++)
      out->c[c][i] = pixels[4 * i + c];
  }
}
