/* Areas of the resized image, before it is flipped and rotated. */
#pragma once

#include "backend/cpu/rows/crop.h"
#include "taps.h"

/* An area is at most a block wide, and has at most this many pixels with its rows' padding. */
#define AREA_PADDING 16
#define AREA_FLOATS (BLOCK_HEIGHT * (BLOCK_WIDTH + 8 * AREA_PADDING))

/* Longer sums are made in parts, which keeps them precise. */
#define MAX_TERMS 64

typedef struct {
  Cropper cropper;
  Row rows[2], sums;
  alignas (64) float planes[4][AREA_FLOATS];
  int width, height; /* of the resized image */
  /* The part of the cropped image that is being read, from top to bottom. */
  GgRect strip;
  int next_row;
  GgTaps across[BLOCK_WIDTH];
  int stride; /* of the planes */
} Resizer;

static void
aim_resizer (Resizer *resizer, const GgJob *job, int image)
{
  const GgGeometry *geometry = &job->geometry;

  aim_cropper (&resizer->cropper, job, image);
  resizer->width = geometry->transpose ? geometry->content.height : geometry->content.width;
  resizer->height = geometry->transpose ? geometry->content.width : geometry->content.height;
}

/* One bit for each plane of a Row that is in use. */
static unsigned
find_planes (const GgJob *job)
{
  return (gg_job_count_channels (job) == 3 ? 7 : 1) | (job->geometry.warp != GG_WARP_NONE)
                                                          << COVERAGE;
}

static void
begin_strip (Resizer *resizer, GgRect strip)
{
  resizer->strip = strip;
  resizer->next_row = strip.y;
}

/* The next row, or one of the last two. */
static const Row *
get_strip_row (Resizer *resizer, int y)
{
  const GgRect *strip = &resizer->strip;

  for (; resizer->next_row <= y; resizer->next_row++) {
    int next = resizer->next_row, row = (next - strip->y) % BLOCK_HEIGHT;
    if (row == 0)
      prepare_cropped (&resizer->cropper,
                       (GgRect){strip->x, next, strip->width,
                                gg_px_min (strip->y + strip->height - next, BLOCK_HEIGHT)});
    get_cropped_row (&resizer->cropper, row, &resizer->rows[next & 1]);
  }
  return &resizer->rows[y & 1];
}

STEP void
add_row (const float *row, float weight, int is_first, int n, float *restrict sums)
{
  for (int i = 0; i < n; i++)
    sums[i] = (is_first ? 0 : sums[i]) + weight * row[i];
}

/* Adds to each of `n` pixels what it has of the columns from `left` to before `right`. */
TEMPLATE void
add_columns (const GgTaps *across, int n, const Row *sums, unsigned planes, int left, int right,
             float *restrict out)
{
  for (int i = 0; i < n; i++) {
    const GgTaps *taps = &across[i];
    const int first = gg_px_max (taps->first, left), last = gg_px_min (taps->last, right - 1);
    if (first > last)
      continue;

    const float first_weight = gg_px_tap_weight (taps, first);
    const float last_weight = last > first ? gg_px_tap_weight (taps, last) : 0;
    float between[4] = {0};
    for (int x = first + 1; x < last; x++) {
      GG_UNROLL
      for (int c = 0; c < 4; c++)
        if (planes >> c & 1)
          between[c] += sums->c[c][x - left];
    }
    GG_UNROLL
    for (int c = 0; c < 4; c++)
      if (planes >> c & 1)
        out[c * AREA_FLOATS + i] += first_weight * sums->c[c][first - left] +
                                    taps->weight * between[c] +
                                    last_weight * sums->c[c][last - left];
  }
}

/* Adds the strip's share to a row of the area, which is row `y` of the resized image. */
STEP void
resize_row (Resizer *resizer, unsigned planes, int y, int n, float *out)
{
  const GgTaps down = gg_px_find_taps (y, resizer->cropper.geometry.height, resizer->height);
  const int left = resizer->strip.x, right = left + resizer->strip.width;

  for (int first = down.first; first <= down.last; first += MAX_TERMS) {
    for (int j = first; j <= gg_px_min (down.last, first + MAX_TERMS - 1); j++) {
      const Row *row = get_strip_row (resizer, j);
      for (int c = 0; c < 4; c++)
        if (planes >> c & 1)
          add_row (row->c[c], gg_px_tap_weight (&down, j), j == first, right - left,
                   resizer->sums.c[c]);
    }
    if (planes == 1)
      add_columns (resizer->across, n, &resizer->sums, 1, left, right, out);
    else if (planes == 7)
      add_columns (resizer->across, n, &resizer->sums, 7, left, right, out);
    else if (planes == 9)
      add_columns (resizer->across, n, &resizer->sums, 9, left, right, out);
    else
      add_columns (resizer->across, n, &resizer->sums, 15, left, right, out);
  }
}

static void
copy_area (Resizer *resizer, unsigned planes, GgRect area)
{
  begin_strip (resizer, area);
  for (int y = 0; y < area.height; y++) {
    const Row *row = get_strip_row (resizer, area.y + y);
    for (int c = 0; c < 4; c++)
      if (planes >> c & 1)
        copy_floats (resizer->planes[c] + y * resizer->stride, row->c[c], area.width);
  }
}

/* Leaves it in the resizer's planes. */
static void
make_area (Resizer *resizer, const GgJob *job, GgRect area)
{
  const GgGeometry *geometry = &job->geometry;
  const unsigned planes = find_planes (job);

  /* An odd number of cache lines, so that a column does not fall into few of the cache's sets. */
  resizer->stride = (divide_up (area.width, AREA_PADDING) | 1) * AREA_PADDING;
  if (resizer->width == geometry->width && resizer->height == geometry->height) {
    copy_area (resizer, planes, area);
    return;
  }

  for (int c = 0; c < 4; c++)
    if (planes >> c & 1)
      clear_floats (resizer->planes[c], resizer->stride * area.height);
  for (int i = 0; i < area.width; i++)
    resizer->across[i] = gg_px_find_taps (area.x + i, geometry->width, resizer->width);

  int right = resizer->across[area.width - 1].last + 1;
  int top = gg_px_find_taps (area.y, geometry->height, resizer->height).first;
  int bottom = gg_px_find_taps (area.y + area.height - 1, geometry->height, resizer->height).last;
  for (int x = resizer->across[0].first; x < right; x += BLOCK_WIDTH) {
    begin_strip (resizer, (GgRect){x, top, gg_px_min (right - x, BLOCK_WIDTH), bottom + 1 - top});
    for (int y = 0; y < area.height; y++)
      resize_row (resizer, planes, area.y + y, area.width,
                  (float *) resizer->planes + y * resizer->stride);
  }
}
