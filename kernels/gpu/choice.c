#include "choice.h"

#include "launch.h"
#include "passes.h"
#include "pixel.h"
#include "reading.h"
#include "whole-numbers.h"

#define NEURAL_BLOCKS 3   /* on a multiprocessor at once */
#define METERING_BLOCKS 5 /* likewise */

/* Each block of the network begins two tiles early, so it should not be much shorter than this. */
#define LEAST_NEURAL_ROWS 32

bool gg_choose_general_kernels;

static int
divide_up (int size, int piece)
{
  return (size + piece - 1) / piece;
}

static GgLaunch *
add_launch (GgLaunches *launches, GgKernel kernel, const GgJob *job)
{
  GgLaunch *launch = &launches->at[launches->count++];

  *launch = (GgLaunch){kernel, 1, 1, 1, GG_THREADS, {.job = *job}};
  return launch;
}

static bool
is_warped (const GgJob *job)
{
  return job->geometry.warp != GG_WARP_NONE || job->develop.sharpen > 0;
}

static bool
is_resized (const GgJob *job)
{
  const GgGeometry *g = &job->geometry;

  return job->write.width != (g->transpose ? g->height : g->width) ||
         job->write.height != (g->transpose ? g->width : g->height);
}

static bool
is_turned (const GgJob *job)
{
  return !is_resized (job) &&
         (job->geometry.transpose || job->geometry.mirror_x || job->geometry.mirror_y);
}

/* The network sweeps down upright strips, and what it gives depends on which way up they are. */
static bool
needs_intermediate (const GgJob *job)
{
  return job->develop.method == GG_METHOD_NEURAL && (is_warped (job) || is_turned (job));
}

/* Whether the sums of whole numbers go to integers as they are, and so must be rounded just once.
 * Stokes's differences must be exact too, for the angle's sake. */
static bool
is_wanted_exact (const GgJob *job)
{
  const GgWrite *write = &job->write;
  GgMethod method = job->develop.method;

  if (job->correction.is_active || job->develop.has_matrix)
    return false;
  return method == GG_METHOD_POLAR || method == GG_METHOD_DENOISE ||
         (method != GG_METHOD_NEURAL && !write->tone.is_active && write->store <= GG_STORE_U16 &&
          !is_warped (job) && !is_resized (job) &&
          write->n_channels >= gg_job_count_channels (job));
}

/* Brings the tone and the gains from counts to units. For BGR, the sources swap red and blue. */
static void
plan_writing (GgArgument *argument)
{
  GgJob *job = &argument->job;
  GgWrite *write = &job->write;
  GgTone *tone = &write->tone;
  int pixel_bytes =
          write->store == GG_STORE_NV12 ? 1 : (int) (write->pitch / (size_t) write->width),
      lane_bytes = 4 * pixel_bytes;
  GgDevelop given = job->develop;

  /* Where values end at 0 and 1 already, the whole range is no window. */
  argument->has_window =
      tone->is_active && (tone->auto_window || tone->low != 0 || argument->highest != 1 ||
                          fabsf (tone->scale * job->input.full_scale - 1) > 2e-7f ||
                          is_warped (job) || is_resized (job));
  argument->pixel_bytes = pixel_bytes;
  argument->rounds_product = argument->highest < 1 && write->gain[0] != 1;
  for (int i = 0; i < 9 && write->swap_red_blue; i++)
    job->develop.matrix[i] = given.matrix[8 - i];
  argument->is_aligned = ((uintptr_t) write->data | write->pitch | write->image_bytes) %
                                 (lane_bytes <= 8 ? lane_bytes : 16) ==
                             0 &&
                         (write->store != GG_STORE_NV12 || write->width % 4 == 0);
  tone->low *= argument->unit;
  tone->scale *= argument->counts_per_unit;
  for (int c = 0; c < 3 && !tone->is_active; c++)
    write->gain[c] = write->gain[c] * argument->counts_per_unit;
}

/* The kernel that makes all outputs, and its tile. */
typedef struct {
  GgKernel kernel;
  int width, rows, warp_rows;
} Tiling;

static Tiling
find_tiling (const GgJob *job)
{
  static const struct {
    GgKernel upright, warping;
    int rows;
  } sources[] = {
      [GG_METHOD_MONO] = {GG_KERNEL_mono, GG_KERNEL_warp_mono, GG_TILE_ROWS},
      [GG_METHOD_COLOUR] = {GG_KERNEL_colour, GG_KERNEL_warp_colour, GG_LOW_TILE_ROWS},
      [GG_METHOD_BIN2] = {GG_KERNEL_bin2, GG_KERNEL_warp_bin2, GG_LOW_TILE_ROWS},
      [GG_METHOD_BILINEAR] = {GG_KERNEL_mosaic, GG_KERNEL_warp_mosaic, GG_TILE_ROWS},
      [GG_METHOD_MALVAR] = {GG_KERNEL_mosaic, GG_KERNEL_warp_mosaic, GG_TILE_ROWS},
      [GG_METHOD_BEST] = {GG_KERNEL_best, GG_KERNEL_warp_best, GG_TILE_ROWS},
      [GG_METHOD_NEURAL] = {GG_KERNEL_neural, GG_KERNEL_warp_colour, GG_NEURAL_TILE_ROWS},
      [GG_METHOD_POLAR] = {.upright = GG_KERNEL_mono_polar, .rows = GG_LOW_TILE_ROWS},
      [GG_METHOD_DENOISE] = {.upright = GG_KERNEL_denoise, .rows = GG_TILE_ROWS},
  };
  GgMethod method = job->develop.method;
  int rows = sources[method].rows;

  if (is_warped (job))
    return (Tiling){sources[method].warping, GG_SQUARE_SIDE, GG_SQUARE_SIDE, GG_SQUARE_SIDE};
  return (Tiling){method == GG_METHOD_POLAR && job->input.is_mosaic ? GG_KERNEL_colour_polar
                                                                    : sources[method].upright,
                  method == GG_METHOD_NEURAL ? GG_NEURAL_TILE_WIDTH : GG_TILE_WIDTH, rows,
                  rows / GG_WARPS};
}

static bool
writes_rgb_bytes (const GgArgument *argument)
{
  const GgWrite *write = &argument->job.write;
  return write->store == GG_STORE_U8 && write->n_channels == 3 && !argument->has_window &&
         !write->lut.entries;
}

/* Some sources have kernels that are spared the other outputs. */
static GgKernel
choose_writer (const GgArgument *argument, GgKernel kernel)
{
  const GgJob *job = &argument->job;
  const GgWrite *write = &job->write;

  if (is_resized (job))
    return kernel == GG_KERNEL_mosaic ? GG_KERNEL_mosaic_to_sums : kernel;
  if (kernel == GG_KERNEL_mono &&
      (write->n_channels > 1 || write->lut.entries || gg_choose_general_kernels))
    return GG_KERNEL_mono_to_colour;
  if (kernel == GG_KERNEL_mosaic && job->develop.method == GG_METHOD_MALVAR &&
      argument->lowest == 0 && writes_rgb_bytes (argument) && write->tone.gamma == GG_GAMMA_SRGB &&
      !gg_choose_general_kernels)
    return GG_KERNEL_malvar_to_srgb;
  return kernel;
}

static GgAxisSums
plan_axis (int n_in, int n_out, int piece)
{
  const uint64_t one = (uint64_t) 1 << 32;
  int n_sums = gg_px_min (n_in, n_out);

  return (GgAxisSums){.n_in = n_in,
                      .n_sums = n_sums,
                      .n_out = n_out,
                      .piece = piece,
                      .n_places = n_sums + divide_up (n_in, piece) - 1,
                      .share = (float) n_sums / (float) n_in,
                      .per_piece = (uint32_t) (one / (uint64_t) piece + 1),
                      .pixels_per_sum = one * (uint64_t) n_in / (uint64_t) n_sums,
                      .sums_per_pixel = one * (uint64_t) n_sums / (uint64_t) n_in};
}

static GgResizing
plan_resizing (const GgJob *job, Tiling tiling)
{
  const GgGeometry *g = &job->geometry;
  GgResizing resizing = {
      plan_axis (g->width, g->transpose ? g->content.height : g->content.width, tiling.width),
      plan_axis (g->height, g->transpose ? g->content.width : g->content.height, tiling.warp_rows),
      job->scratch, 1, 0};
  int n_sums = 1 + divide_up (tiling.width * resizing.across.n_sums, g->width);

  /* Up to 16 pixels, a lane is as quick by itself. */
  while (g->width > 16 * resizing.across.n_sums &&
         2 * resizing.lanes_per_sum * n_sums * gg_job_count_channels (job) <= GG_LANES)
    resizing.lanes_per_sum = 1 << ++resizing.lane_shift;
  return resizing;
}

/* For the network's intermediate image, which comes first in the scratch. */
static size_t
measure_intermediate (const GgJob *job)
{
  const GgTiles *tiles = &job->geometry.tiles;
  int has_tiles = tiles->n_across > 0 && !is_warped (job);
  size_t width = (size_t) job->develop.width + (size_t) (has_tiles * tiles->last_x);
  size_t height = (size_t) job->develop.height + (size_t) (has_tiles * tiles->last_y);

  return (3 * sizeof (uint16_t) * width * height + 255) / 256 * 256;
}

/* A shorter frame may need a resize that this one does not, and a letterbox then has another shape.
 * So the sums are measured for the whole output. */
size_t
gg_kernels_measure_scratch (const GgJob *job)
{
  const GgGeometry *g = &job->geometry;
  bool is_neural = job->develop.method == GG_METHOD_NEURAL;
  size_t size = is_neural && (is_warped (job) || g->transpose || g->mirror_x || g->mirror_y)
                    ? measure_intermediate (job)
                    : 0;
  GgJob whole = *job;

  if (job->is_copy || !g->may_resize)
    return size;
  whole.geometry.content = (GgRect){0, 0, job->write.width, job->write.height};
  GgResizing resizing = plan_resizing (&whole, find_tiling (job));
  return size + sizeof (float) * (size_t) (gg_job_count_channels (job) + 1) *
                    (size_t) job->write.n_images * (size_t) resizing.across.n_places *
                    (size_t) resizing.down.n_places;
}

/* Has the network write rgb16, and leaves in `job` a job that reads that. */
static GgJob
split_off_network (GgJob *job)
{
  GgJob whole = *job;
  GgInput *in = &job->input;
  size_t size = measure_intermediate (job);

  if (job->geometry.tiles.n_across > 0 && !is_warped (job)) {
    whole.develop.width += job->geometry.tiles.last_x;
    whole.develop.height += job->geometry.tiles.last_y;
  }
  GgJob pass = gg_job_for_intermediate (&whole, GG_STORE_U16, job->scratch);
  float to_16_bits = 65535 / in->full_scale;

  *in = (GgInput){.data = job->scratch,
                  .size = pass.write.size,
                  .row_bits = 8 * pass.write.pitch,
                  .width = pass.write.width,
                  .height = pass.write.height,
                  .encoding = {GG_PACKING_RGB, 48, 16, .places = {0, 16, 32}},
                  .n_planes = 3,
                  .full_scale = in->full_scale,
                  .highest = in->highest};
  job->correction =
      (GgCorrection){.is_active = 1, .balance = {1 / to_16_bits, 1 / to_16_bits, 1 / to_16_bits}};
  job->develop = (GgDevelop){GG_METHOD_COLOUR, .width = job->develop.width,
                             .height = job->develop.height, .sharpen = job->develop.sharpen};
  job->scratch = (uint8_t *) job->scratch + size;
  return pass;
}

/* A band is of use only where the rows that are made are the input's, from the top. */
static bool
has_bands (const GgJob *job)
{
  return !is_warped (job) && !needs_intermediate (job) &&
         (is_resized (job) || !(job->geometry.transpose || job->geometry.mirror_y));
}

/* Blocks are aligned to the output, so a mirrored row's last may begin before the input does. Those
 * of a warp are placed in the warped image. */
static void
place_blocks (GgArgument *argument, int width)
{
  const GgJob *job = &argument->job;
  const GgGeometry *g = &job->geometry;
  int scale = is_warped (job) ? 1 : g->binning, rows = argument->rows_per_block;
  int across = argument->transpose ? rows : width, down = argument->transpose ? width : rows;

  argument->left = job->develop.x + scale * (argument->mirror_x ? g->width - across : 0);
  argument->top =
      job->develop.y + scale * (argument->mirror_y ? g->height - down : argument->first_row);
  argument->tile_row_multiplier =
      (1u << GG_TILE_ROW_SHIFT) / (uint32_t) gg_px_max (g->tiles.n_across, 1) + 1;
  argument->block_step_x = scale * (argument->mirror_x ? -across : across);
  argument->block_step_y = scale * (argument->mirror_y ? -down : down);
}

static void
fold_srgb_into_matrix (GgDevelop *develop)
{
  for (int i = 0; i < 9; i++)
    develop->matrix[i] =
        GG_TOE_FULL_SCALE * (develop->has_matrix ? develop->matrix[i] : (float) (i % 4 == 0));
}

static void
add_main_launch (const GgJob *job, int n_multiprocessors, GgLaunches *launches)
{
  const GgGeometry *g = &job->geometry;
  Tiling tiling = find_tiling (job);
  GgLaunch *launch = add_launch (launches, tiling.kernel, job);
  GgArgument *argument = &launch->argument;

  gg_argument_plan_reading (argument,
                            is_wanted_exact (job) ? GG_READING_EXACTLY : GG_READING_TO_ONE);
  plan_writing (argument);
  launch->kernel = choose_writer (argument, tiling.kernel);
  if (is_resized (job)) {
    argument->resizing = plan_resizing (job, tiling);
  } else {
    argument->transpose = g->transpose;
    argument->mirror_x = g->mirror_x;
    argument->mirror_y = g->mirror_y;
  }
  argument->width = argument->transpose ? g->height : g->width;
  argument->height = gg_job_is_partial (job) ? job->band.end
                     : argument->transpose   ? g->width
                                             : g->height;
  argument->first_row = job->band.first;
  argument->rows_per_block = tiling.rows;

  int n_across = divide_up (argument->width, tiling.width),
      n_rows = argument->height - argument->first_row;
  int n_tiles = job->write.n_images / gg_job_count_components (job);
  if (launch->kernel == GG_KERNEL_neural) {
    int n_at_once = NEURAL_BLOCKS * n_multiprocessors, n_strips = n_across * n_tiles;
    /* As many rounds of blocks as it takes to fill each one well. */
    int n_down = gg_px_max (n_at_once * divide_up (4 * n_strips, n_at_once) / n_strips, 1);
    argument->rows_per_block =
        gg_px_max (divide_up (n_rows, n_down * tiling.rows) * tiling.rows, LEAST_NEURAL_ROWS);
  }
  int n_down = divide_up (n_rows, argument->rows_per_block);
  launch->n_across = (unsigned) (argument->transpose ? n_down : n_across);
  launch->n_down = (unsigned) (argument->transpose ? n_across : n_down);
  launch->n_deep = (unsigned) n_tiles;
  place_blocks (argument, tiling.width);
  argument->n_components = gg_job_count_components (job);
  if (launch->kernel == GG_KERNEL_malvar_to_srgb)
    fold_srgb_into_matrix (&argument->job.develop);
  if (!gg_choose_general_kernels &&
      (launch->kernel == GG_KERNEL_malvar_to_srgb ||
       (launch->kernel == GG_KERNEL_mosaic && writes_rgb_bytes (argument) &&
        !job->write.tone.is_active && !job->develop.has_matrix)))
    gg_launch_use_whole_numbers (launch);
}

void
gg_choose_developing (const GgJob *whole_job, int n_multiprocessors, GgLaunches *launches)
{
  GgJob job = *whole_job;

  launches->count = 0;
  if (!has_bands (&job)) {
    if (gg_job_is_partial (&job))
      return;
    job.band.first = 0;
  }
  if (needs_intermediate (&job)) {
    GgJob pass = split_off_network (&job);
    add_main_launch (&pass, n_multiprocessors, launches);
  }
  add_main_launch (&job, n_multiprocessors, launches);
  if (!is_resized (&job) || gg_job_is_partial (&job))
    return;

  GgLaunch *last = &launches->at[launches->count++];
  *last = (GgLaunch){gg_job_count_channels (&job) == 1 ? GG_KERNEL_resize_mono
                                                       : GG_KERNEL_resize_colour,
                     (unsigned) divide_up (job.write.width, GG_RESIZED_WIDTH),
                     (unsigned) divide_up (job.write.height, GG_RESIZED_ROWS),
                     (unsigned) job.write.n_images,
                     GG_THREADS,
                     last[-1].argument};
}

void
gg_choose_statistics (const GgJob *job, int n_multiprocessors, GgLaunches *launches)
{
  const GgRect *region = &job->metering.region;
  bool is_colour = job->input.n_planes == 3;

  launches->count = 0;
  GgLaunch *parts =
      add_launch (launches, is_colour ? GG_KERNEL_meter_colour : GG_KERNEL_meter_mono, job);
  GgArgument *argument = &parts->argument;

  gg_argument_plan_reading (argument, GG_READING_TO_METER);

  argument->n_tiles_across = divide_up (region->width + region->x % 2, GG_TILE_WIDTH);
  argument->n_tiles =
      argument->n_tiles_across *
      divide_up (region->height + region->y % 2, is_colour ? GG_LOW_TILE_ROWS : GG_TILE_ROWS);
  int most = gg_px_min (METERING_BLOCKS * n_multiprocessors, GG_MAX_PARTIAL_TOTALS);
  argument->n_parts = argument->n_tiles > 0
                          ? divide_up (argument->n_tiles, divide_up (argument->n_tiles, most))
                          : 1;
  parts->n_across = (unsigned) argument->n_parts;
  launches->at[launches->count++] =
      (GgLaunch){GG_KERNEL_conclude, 1, 1, 1, GG_CONCLUDING_THREADS, *argument};
}

void
gg_choose_averaging (const GgJob *job, GgLaunches *launches)
{
  launches->count = 0;
  GgLaunch *launch = add_launch (launches, GG_KERNEL_average, job);

  launch->n_across = (unsigned) job->input.height;
  launch->n_down = (unsigned) divide_up (job->input.width, 4 * GG_THREADS);
  launch->n_deep = (unsigned) job->input.n_planes;
}
