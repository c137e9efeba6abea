#include "resize-plan.h"

#include "passes.h"
#include "pixel.h"

/* Beyond these, too much of a tile would overlap the next. */
#define MOST_RESAMPLED_SHRINK 3
#define MOST_WARPED_SHRINK 2

/* Of one block. More would leave too few blocks for a small frame that is much enlarged. */
#define MOST_RESAMPLED_ROWS 64

/* It goes by the output, since a letterbox changes with the frame's height. That can make a thin
 * picture shrink by half as much again. */
bool
gg_is_resize_slight (const GgJob *job, int height)
{
  const GgGeometry *g = &job->geometry;
  int most = g->warp != GG_WARP_NONE || job->develop.sharpen > 0 ? MOST_WARPED_SHRINK
                                                                 : MOST_RESAMPLED_SHRINK;

  return (g->transpose ? height : g->width) <= most * job->write.width &&
         (g->transpose ? g->width : height) <= most * job->write.height;
}

static int64_t
find_common_divisor (int64_t a, int64_t b)
{
  while (b != 0) {
    int64_t rest = a % b;
    a = b, b = rest;
  }
  return a;
}

/* The most developed pixels that a block can need. With a simple ratio, the places within a pixel
 * at which a block can begin are few. */
static int64_t
count_needed (const GgAxisResampling *axis)
{
  int64_t stride = 2 * (int64_t) axis->n_in, pixel = axis->pixel;
  int64_t grid =
      axis->n_in < axis->n_out
          ? 1
          : find_common_divisor (stride * find_common_divisor (axis->step, axis->offset), pixel);

  return (pixel - grid + (axis->step - 1) * stride + axis->length + pixel - 1) / pixel;
}

/* Its step is as long as `n_developed` pixels allow, up to `most`, and a multiple of `multiple`. */
static GgAxisResampling
plan_resampled_axis (int n_in, int n_out, int offset, int n_developed, int most, int multiple)
{
  int length = 2 * gg_px_max (n_in, n_out);
  GgAxisResampling axis = {.n_in = n_in,
                           .n_out = n_out,
                           .offset = offset,
                           .step = gg_px_min (n_developed * n_out / n_in, most) & -multiple,
                           .pixel = 2 * n_out,
                           .length = length,
                           .per_length = 1 / (float) length,
                           .last_start = 2 * (int64_t) n_in * n_out - length,
                           .per_pixel = UINT64_MAX / (2 * (uint64_t) n_out) + 1};

  while (count_needed (&axis) > n_developed)
    axis.step -= multiple;
  return axis;
}

/* Steps are even for the cells of nv12. A wide tile gives up little for whole words in its rows. */
GgResampling
gg_plan_resampling (const GgJob *job, GgTileShape tile)
{
  const GgGeometry *g = &job->geometry;
  bool is_square = tile.width == GG_SQUARE_SIDE;
  int margin = !is_square && job->develop.sharpen > 0 ? 2 : 0;

  return (GgResampling){
      plan_resampled_axis (g->transpose ? g->height : g->width, g->content.width, g->content.x,
                           tile.width - margin, tile.width, is_square ? 2 : 4),
      plan_resampled_axis (g->transpose ? g->width : g->height, g->content.height, g->content.y,
                           tile.rows - margin, is_square ? tile.rows : MOST_RESAMPLED_ROWS, 2)};
}

static GgAxisSums
plan_summed_axis (int n_in, int n_out, int piece)
{
  const uint64_t one = (uint64_t) 1 << 32;
  int n_sums = gg_px_min (n_in, n_out);

  return (GgAxisSums){.n_in = n_in,
                      .n_sums = n_sums,
                      .n_out = n_out,
                      .piece = piece,
                      .n_places = n_sums + (n_in - 1) / piece,
                      .share = (float) n_sums / (float) n_in,
                      .per_piece = (uint32_t) (one / (uint64_t) piece + 1),
                      .pixels_per_sum = one * (uint64_t) n_in / (uint64_t) n_sums,
                      .sums_per_pixel = one * (uint64_t) n_sums / (uint64_t) n_in};
}

GgResizing
gg_plan_resizing (const GgJob *job, GgTileShape tile)
{
  const GgGeometry *g = &job->geometry;
  const GgRect *content = &g->content;
  GgResizing resizing = {
      plan_summed_axis (g->width, g->transpose ? content->height : content->width, tile.width),
      plan_summed_axis (g->height, g->transpose ? content->width : content->height, tile.warp_rows),
      job->scratch, 1, 0};
  int n_sums = 2 + (tile.width * resizing.across.n_sums - 1) / g->width;

  /* Up to 16 pixels, a lane is as quick by itself. */
  while (g->width > 16 * resizing.across.n_sums &&
         2 * resizing.lanes_per_sum * n_sums * gg_job_count_channels (job) <= GG_LANES)
    resizing.lanes_per_sum = 1 << ++resizing.lane_shift;
  return resizing;
}

/* A shorter frame's letterbox has another shape, so the sums are measured for the whole output. */
size_t
gg_measure_sums (const GgJob *job, GgTileShape tile)
{
  GgJob whole = *job;

  if (gg_is_resize_slight (job, job->geometry.height))
    return 0;
  whole.geometry.content = (GgRect){0, 0, job->write.width, job->write.height};
  GgResizing resizing = gg_plan_resizing (&whole, tile);
  return sizeof (float) * (size_t) (gg_job_count_channels (job) + 1) *
         (size_t) job->write.n_images * (size_t) resizing.across.n_places *
         (size_t) resizing.down.n_places;
}
