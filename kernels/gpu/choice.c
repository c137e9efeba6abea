#include "choice.h"

#include "launch.h"
#include "passes.h"
#include "pixel.h"
#include "reading.h"
#include "resize-plan.h"
#include "strip-choice.h"
#include "writing.h"

#define METERING_BLOCKS 5 /* on a multiprocessor at once */

/* Each block of the network begins two tiles early, so it should not be much shorter than this. */
#define LEAST_NEURAL_ROWS 32

const GgMember gg_members[] = {GG_KERNELS (GG_DESCRIBE_MEMBER)};
bool gg_choose_general_kernels;

static int
divide_up (int size, int piece)
{
  return (size + piece - 1) / piece;
}

GgKernel
gg_find_member (GgKind kind, uint32_t traits)
{
  GgKernel found = GG_N_KERNELS;

  for (GgKernel kernel = 0; kernel < GG_N_KERNELS; kernel++)
    if (gg_members[kernel].kind == kind && (gg_members[kernel].has & ~traits) == 0 &&
        (traits & ~gg_members[kernel].may_have) == 0 &&
        (found == GG_N_KERNELS || gg_choose_general_kernels))
      found = kernel;
  return found;
}

static GgLaunch *
add_launch (GgLaunches *launches, const GgJob *job)
{
  GgLaunch *launch = &launches->at[launches->count++];

  *launch = (GgLaunch){GG_N_KERNELS, 1, 1, 1, GG_THREADS, {.job = *job}};
  return launch;
}

/* Then the developed region is the whole frame, and the geometry has the crop. */
static bool
looks_past_crop (const GgJob *job)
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
takes_squares (const GgJob *job)
{
  return job->geometry.warp != GG_WARP_NONE || (job->develop.sharpen > 0 && is_resized (job));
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
          !looks_past_crop (job) && !is_resized (job) &&
          write->n_channels >= gg_job_count_channels (job));
}

static uint32_t
find_developing_traits (const GgJob *job)
{
  static const uint32_t warps[] = {
      [GG_WARP_LENS] = GG_LENS, [GG_WARP_TABLE] = GG_TABLE, [GG_WARP_FISHEYE] = GG_OTHER_WARP};
  static const uint32_t polars[GG_POLAR_ANGLES + 1] = {
      [GG_POLAR_DOLP] = GG_DOLP, [GG_POLAR_AOLP] = GG_AOLP};
  const GgDevelop *develop = &job->develop;

  return warps[job->geometry.warp] |
         (develop->method == GG_METHOD_POLAR ? polars[develop->polar] : 0) |
         (develop->method == GG_METHOD_BILINEAR ? GG_BILINEAR : 0) |
         (develop->has_matrix ? GG_MATRIX : 0) | (develop->sharpen > 0 ? GG_SHARPENED : 0);
}

/* A kind of kernel, and its tile. */
typedef struct {
  GgKind kind;
  GgTileShape tile;
} Tiling;

static Tiling
find_tiling (const GgJob *job)
{
  static const struct {
    GgKind upright, warping;
    int rows;
  } sources[] = {
      [GG_METHOD_MONO] = {GG_KIND_MONO, GG_KIND_WARP_MONO, GG_TILE_ROWS},
      [GG_METHOD_COLOUR] = {GG_KIND_COLOUR, GG_KIND_WARP_COLOUR, GG_LOW_TILE_ROWS},
      [GG_METHOD_BIN2] = {GG_KIND_BIN2, GG_KIND_WARP_BIN2, GG_LOW_TILE_ROWS},
      [GG_METHOD_BILINEAR] = {GG_KIND_MOSAIC, GG_KIND_WARP_MOSAIC, GG_TILE_ROWS},
      [GG_METHOD_MALVAR] = {GG_KIND_MOSAIC, GG_KIND_WARP_MOSAIC, GG_TILE_ROWS},
      [GG_METHOD_BEST] = {GG_KIND_BEST, GG_KIND_WARP_BEST, GG_TILE_ROWS},
      [GG_METHOD_NEURAL] = {GG_KIND_NEURAL, GG_KIND_WARP_COLOUR, GG_NEURAL_TILE_ROWS},
      [GG_METHOD_POLAR] = {.upright = GG_KIND_MONO_POLAR, .rows = GG_LOW_TILE_ROWS},
      [GG_METHOD_DENOISE] = {.upright = GG_KIND_DENOISE, .rows = GG_TILE_ROWS},
  };
  GgMethod method = job->develop.method;
  int rows = sources[method].rows;

  if (takes_squares (job))
    return (Tiling){sources[method].warping, {GG_SQUARE_SIDE, GG_SQUARE_SIDE, GG_SQUARE_SIDE}};
  return (Tiling){
      method == GG_METHOD_POLAR && job->input.is_mosaic ? GG_KIND_COLOUR_POLAR
                                                        : sources[method].upright,
      {method == GG_METHOD_NEURAL ? GG_NEURAL_TILE_WIDTH : GG_TILE_WIDTH, rows, rows / GG_WARPS}};
}

static bool
is_resized_slightly (const GgJob *job)
{
  return is_resized (job) && gg_is_resize_slight (job, job->geometry.height);
}

/* The network reaches so far that patches, or tiles that overlap, would cost it several times as
 * much. */
static bool
needs_intermediate (const GgJob *job)
{
  return job->develop.method == GG_METHOD_NEURAL &&
         (looks_past_crop (job) || is_resized_slightly (job));
}

/* What the network's intermediate image shows. */
static GgDevelop
cover_all_tiles (const GgJob *job)
{
  GgDevelop develop = job->develop;

  if (!looks_past_crop (job)) {
    develop.width += job->geometry.tiles.last_x;
    develop.height += job->geometry.tiles.last_y;
  }
  return develop;
}

/* It comes first in the scratch. */
static size_t
measure_intermediate (const GgJob *job)
{
  GgDevelop develop = cover_all_tiles (job);
  size_t n_pixels = (size_t) develop.width * (size_t) develop.height;

  return (3 * sizeof (uint16_t) * n_pixels + 255) / 256 * 256;
}

/* A shorter frame may need a resize that this one does not, or a slighter one. */
size_t
gg_kernels_measure_scratch (const GgJob *job)
{
  bool may_resize = !job->is_copy && job->geometry.may_resize;
  bool may_need_intermediate =
      job->develop.method == GG_METHOD_NEURAL &&
      (looks_past_crop (job) || (may_resize && gg_is_resize_slight (job, 1)));

  return (may_need_intermediate ? measure_intermediate (job) : 0) +
         (may_resize ? gg_measure_sums (job, find_tiling (job).tile) : 0);
}

/* Has the network write rgb16, and leaves in `job` a job that reads that. */
static GgJob
split_off_network (GgJob *job)
{
  GgInput *in = &job->input;
  size_t size = measure_intermediate (job);

  job->develop = cover_all_tiles (job);
  GgJob pass = gg_job_for_intermediate (job, GG_STORE_U16, job->scratch);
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
  return !looks_past_crop (job) &&
         (is_resized (job) ? !is_resized_slightly (job)
                           : !(job->geometry.transpose || job->geometry.mirror_y));
}

static bool
is_transposed (const GgArgument *argument)
{
  return (argument->traits & GG_TRANSPOSED) != 0;
}

/* Blocks are aligned to the output, so a mirrored row's last may begin before the input does. Those
 * of a warp are placed in the warped image. */
static void
place_blocks (GgLaunch *launch, GgTileShape tile)
{
  GgArgument *argument = &launch->argument;
  const GgJob *job = &argument->job;
  const GgGeometry *g = &job->geometry;
  bool is_resampled = (argument->traits & GG_RESAMPLED) != 0, turns = is_transposed (argument);
  int scale = takes_squares (job) ? 1 : g->binning;
  int across = turns ? tile.rows : tile.width, down = turns ? tile.width : tile.rows;

  if (is_resampled) {
    argument->width = job->write.width;
    argument->height = job->write.height;
    tile.width = argument->resampling.across.step;
    tile.rows = argument->resampling.down.step;
    argument->rows_per_warp = 2 * divide_up (tile.rows, 2 * GG_WARPS);
  } else if (turns) {
    argument->width = g->height;
    argument->height = g->width;
  }
  int n_columns = divide_up (argument->width, tile.width),
      n_rows = divide_up (argument->height - argument->first_row, tile.rows);

  argument->n_tiles_across = turns ? n_rows : n_columns;
  launch->n_across = (unsigned) argument->n_tiles_across;
  launch->n_down = (unsigned) (turns ? n_columns : n_rows);
  argument->left = job->develop.x + scale * (argument->mirror_x ? g->width - across : 0);
  argument->top =
      job->develop.y + scale * (argument->mirror_y ? g->height - down : argument->first_row);
  /* A tile that is sharpened begins a pixel early. */
  if (job->develop.sharpen > 0 && !takes_squares (job)) {
    argument->left += g->crop_x + (argument->mirror_x ? scale : -scale);
    argument->top += g->crop_y + (argument->mirror_y ? scale : -scale);
  }
  argument->block_step_x = (argument->mirror_x ? -scale : scale) * (is_resampled ? 1 : across);
  argument->block_step_y = (argument->mirror_y ? -scale : scale) * (is_resampled ? 1 : down);
}

/* Its sizes stay the input's way round, and its blocks are numbered in one dimension. */
static void
place_network_blocks (GgLaunch *launch, int n_multiprocessors)
{
  GgArgument *argument = &launch->argument;
  int n_across = divide_up (argument->width, GG_NEURAL_TILE_WIDTH);
  int n_rows = argument->height - argument->first_row;
  int n_at_once = GG_NEURAL_TILES * n_multiprocessors, n_strips = n_across * (int) launch->n_deep;
  /* As many rounds of blocks as it takes to fill each one well. */
  int n_down = gg_px_max (n_at_once * divide_up (4 * n_strips, n_at_once) / n_strips, 1);

  argument->rows_per_block = gg_px_max (
      divide_up (n_rows, n_down * GG_NEURAL_TILE_ROWS) * GG_NEURAL_TILE_ROWS, LEAST_NEURAL_ROWS);
  argument->n_tiles_across = n_across;
  argument->left = argument->job.develop.x;
  argument->top = argument->job.develop.y;
  launch->n_across = (unsigned) (n_across * divide_up (n_rows, argument->rows_per_block));
}

void
gg_scale_matrix (GgDevelop *develop, float full_scale)
{
  for (int i = 0; i < 9; i++)
    develop->matrix[i] =
        full_scale * (develop->has_matrix ? develop->matrix[i] : (float) (i % 4 == 0));
}

/* A sweep is the quickest way to resize, where there is one. Tiles that sharpen must overlap, and
 * so are resampled even at their own size. */
static void
plan_geometry (GgArgument *argument, GgTileShape tile)
{
  const GgJob *job = &argument->job;

  if (is_resized (job) || (job->develop.sharpen > 0 && !takes_squares (job))) {
    argument->resizing = gg_plan_resizing (job, tile);
    if (!gg_is_resize_slight (job, job->geometry.height) || gg_has_sweep (argument)) {
      argument->traits |= GG_RESIZED;
      return;
    }
    argument->traits |= GG_RESAMPLED;
    argument->resampling = gg_plan_resampling (job, tile);
  }
  argument->traits |= job->geometry.transpose ? GG_TRANSPOSED : 0;
  argument->mirror_x = job->geometry.mirror_x;
  argument->mirror_y = job->geometry.mirror_y;
}

static void
add_main_launch (const GgJob *job, int n_multiprocessors, GgLaunches *launches)
{
  const GgGeometry *g = &job->geometry;
  Tiling tiling = find_tiling (job);
  GgLaunch *launch = add_launch (launches, job);
  GgArgument *argument = &launch->argument;

  gg_argument_plan_reading (argument,
                            is_wanted_exact (job) ? GG_READING_EXACTLY : GG_READING_TO_ONE);
  gg_argument_plan_writing (argument, looks_past_crop (job) || is_resized (job));
  argument->traits |= find_developing_traits (job);
  plan_geometry (argument, tiling.tile);
  gg_argument_plan_storing (argument, argument->traits & GG_RESAMPLED
                                          ? argument->resampling.across.step
                                          : tiling.tile.width);
  launch->kernel = gg_find_member (tiling.kind, argument->traits);
  argument->width = g->width;
  argument->height = gg_job_is_partial (job) ? job->band.end : g->height;
  argument->first_row = job->band.first;
  argument->n_components = gg_job_count_components (job);
  argument->tile_row_multiplier =
      (1u << GG_TILE_ROW_SHIFT) / (uint32_t) gg_px_max (g->tiles.n_across, 1) + 1;
  launch->n_deep = (unsigned) (job->write.n_images / argument->n_components);
  if (tiling.kind == GG_KIND_NEURAL)
    place_network_blocks (launch, n_multiprocessors);
  else
    place_blocks (launch, tiling.tile);
  if (g->warp != GG_WARP_NONE)
    gg_launch_use_warp_strips (launch);
  else
    gg_launch_use_strips (launch);
  if (launch->kernel == GG_KERNEL_malvar_to_srgb || launch->kernel == GG_KERNEL_any_malvar_to_srgb)
    gg_scale_matrix (&argument->job.develop, GG_TOE_FULL_SCALE);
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
  GgLaunch *developing = &launches->at[launches->count - 1];
  if ((developing->argument.traits & GG_RESIZED) == 0)
    return;
  /* A sweep waits for the whole frame. */
  bool is_swept = gg_has_sweep (&developing->argument);
  if (is_swept && gg_job_is_partial (&job))
    launches->count = 0;
  else if (is_swept)
    gg_launch_use_sweep (developing, n_multiprocessors);
  if (is_swept || gg_job_is_partial (&job))
    return;

  GgLaunch *last = &launches->at[launches->count++];
  *last = (GgLaunch){
      gg_find_member (gg_job_count_channels (&job) == 1 ? GG_KIND_RESIZE_MONO
                                                        : GG_KIND_RESIZE_COLOUR,
                      developing->argument.traits & (GG_ANY_WARP | GG_ANY_WRITING) & ~GG_UNALIGNED),
      (unsigned) divide_up (job.write.width, GG_RESIZED_WIDTH),
      (unsigned) divide_up (job.write.height, GG_RESIZED_ROWS),
      (unsigned) job.write.n_images,
      GG_THREADS,
      developing->argument};
}

void
gg_choose_statistics (const GgJob *job, int n_multiprocessors, GgLaunches *launches)
{
  const GgRect *region = &job->metering.region;
  bool is_colour = job->input.n_planes == 3;

  launches->count = 0;
  GgLaunch *parts = add_launch (launches, job);
  GgArgument *argument = &parts->argument;

  gg_argument_plan_reading (argument, GG_READING_TO_METER);

  parts->kernel =
      gg_find_member (is_colour ? GG_KIND_METER_COLOUR : GG_KIND_METER_MONO, argument->traits);
  argument->n_tiles_across = divide_up (region->width + region->x % 2, GG_TILE_WIDTH);
  argument->n_tiles =
      argument->n_tiles_across *
      divide_up (region->height + region->y % 2, is_colour ? GG_LOW_TILE_ROWS : GG_TILE_ROWS);
  int most = gg_px_min (METERING_BLOCKS * n_multiprocessors, GG_MAX_PARTIAL_TOTALS);
  argument->n_parts = argument->n_tiles > 0
                          ? divide_up (argument->n_tiles, divide_up (argument->n_tiles, most))
                          : 1;
  gg_launch_meter_strips (parts, n_multiprocessors);
  parts->n_across = (unsigned) argument->n_parts;
  if (parts->kernel != GG_KERNEL_meter_bytes)
    launches->at[launches->count++] =
        (GgLaunch){GG_KERNEL_conclude, 1, 1, 1, GG_CONCLUDING_THREADS, *argument};
}

void
gg_choose_averaging (const GgJob *job, GgLaunches *launches)
{
  launches->count = 0;
  GgLaunch *launch = add_launch (launches, job);

  launch->kernel = GG_KERNEL_average;
  launch->argument.n_tiles_across = divide_up (job->input.width, 4 * GG_THREADS);
  launch->n_across = (unsigned) (launch->argument.n_tiles_across * job->input.height);
  launch->n_deep = (unsigned) job->input.n_planes;
}
