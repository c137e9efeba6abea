#include "strips.h"

#include "passes.h"

/* Linear values are up to 1.5e-6 off if a row of the matrix adds up to no more than this, signs
 * aside. Near black, a steeper curve would make more than a count of that. */
#define MAX_MATRIX_ROW 5
#define LEAST_EXPONENT 0.45f

#define SHRINKING_WARPS 4000

/* Of one warp, which keeps them in shared memory until its sweep is over. */
#define MOST_SHRUNK_PIXELS 512

#define MAX_SHRINK 64

static int
divide_up (int a, int b)
{
  return (a + b - 1) / b;
}

static float
measure_row (const GgDevelop *develop, size_t row)
{
  const float *values = develop->matrix + 3 * row;
  return fabsf (values[0]) + fabsf (values[1]) + fabsf (values[2]);
}

/* Rows are read again by the warps above and below, which is too dear across the link. */
static bool
can_sweep (const GgJob *job)
{
  const GgInput *in = &job->input;
  const GgCorrection *correction = &job->correction;
  const GgTone *tone = &job->write.tone;

  for (size_t row = 0; row < 3; row++)
    if (measure_row (&job->develop, row) > MAX_MATRIX_ROW)
      return false;
  return job->develop.method == GG_METHOD_MALVAR && !in->is_across_link && in->encoding.bits == 8 &&
         in->height >= 16 && !tone->auto_window &&
         ((uintptr_t) in->data | in->row_bits / 8 | in->width) % GG_SWEEP_SPAN == 0 &&
         !correction->dark && !correction->gain && !correction->defects &&
         correction->pedestal == 0 && correction->black == floorf (correction->black) &&
         (tone->gamma != GG_GAMMA_POWER || tone->exponent >= LEAST_EXPONENT);
}

/* `swaps` puts blue first in the output, and the matrix is to give `full_scale` for white. */
static GgStrips
describe (const GgJob *job, bool swaps, float full_scale)
{
  const GgInput *in = &job->input;
  const GgDevelop *develop = &job->develop;
  GgStrips strips = {.mosaic = {.data = in->data,
                                .pitch = (uint32_t) (in->row_bits / 8),
                                .width = in->width,
                                .height = in->height,
                                .first_row_parity = in->red_x ^ in->red_y,
                                .black = job->correction.black,
                                .auto_gains = job->correction.auto_balance,
                                .is_blue_first = in->red_x != 0,
                                .keeps_saturated = job->correction.keeps_saturated != 0},
                     .region = {develop->x, develop->y, develop->width, develop->height}};

  /* Those of the kernel's window. */
  float black = job->correction.is_active ? 0 : GG_SWEEP_OFFSET;
  float range = (job->correction.is_active ? 1.0f : GG_PAIR_RANGE) / full_scale;

  for (size_t row = 0; row < 3; row++) {
    float *to = strips.matrix[swaps ? 2 - row : row];
    /* On this grid every sum for a black pixel is exact, so that black stays 0. */
    float grid = ldexpf (1, ilogbf (fmaxf (measure_row (develop, row), 1) / range) - 22);

    strips.mosaic.gains[row] = job->correction.balance[in->red_x ? 2 - row : row];
    for (size_t c = 0; c < 3; c++) {
      size_t from = in->red_x ? 2 - c : c;
      float weight = develop->has_matrix ? develop->matrix[3 * row + from] : (float) (row == from);

      to[c] = grid * rintf (weight / range / grid);
      to[3] -= black * to[c];
    }
  }
  return strips;
}

/* Corrections alone stay with the tiles, whose rounding the CPU's matches exactly. */
bool
gg_strips_can_develop (const GgJob *job)
{
  const GgWrite *write = &job->write;
  bool has_window =
      write->tone.is_active && (write->tone.low != 0 || write->tone.scale != (float) (1 / 255.0));

  return can_sweep (job) && !job->geometry.is_active && write->store == GG_STORE_U8 &&
         write->n_channels == 3 && (job->develop.x | job->develop.width) % GG_SWEEP_SPAN == 0 &&
         !has_window &&
         (!job->correction.is_active || job->develop.has_matrix ||
          write->tone.gamma != GG_GAMMA_NONE);
}

/* The matrix gives this for full scale, which is then the code itself, or its root, or the code on
 * sRGB's straight toe. That saves an instruction a sample. */
static float
choose_full_scale (const GgTone *tone)
{
  return tone->gamma == GG_GAMMA_SRGB    ? GG_SRGB_TOE_SLOPE
         : tone->gamma == GG_GAMMA_POWER ? powf (255, 1 / tone->exponent)
                                         : 255;
}

GgStripLaunch
gg_strips_plan_developing (const GgJob *job)
{
  const GgTone *tone = &job->write.tone;
  GgStrips strips = describe (job, job->write.swap_red_blue, choose_full_scale (tone));
  GgKernel kernel = strips.mosaic.is_blue_first != (job->write.swap_red_blue != 0)
                        ? GG_KERNEL_swapped
                        : GG_KERNEL_plain;

  if (tone->gamma != GG_GAMMA_NONE || job->develop.has_matrix)
    kernel =
        (job->correction.is_active ? GG_KERNEL_corrected_linear : GG_KERNEL_linear) + tone->gamma;
  strips.region.y += job->band.first;
  strips.region.height = gg_job_find_band_end (job) - job->band.first;
  strips.out = job->write.data + job->band.first * job->write.pitch;
  strips.out_pitch = (uint32_t) job->write.pitch;
  strips.rows_per_warp = GG_DEVELOPED_ROWS;
  strips.exponent = tone->exponent;
  return (GgStripLaunch){
      kernel, strips, divide_up (strips.region.width, GG_SWEEP_WIDTH),
      strips.region.y + strips.region.height - GG_SWEEP_ALIGN (strips.mosaic, strips.region.y), 0};
}

/* The size that the picture has in the output, before it is rotated. */
static GgRect
find_shrunk_size (const GgGeometry *geometry)
{
  const GgRect *content = &geometry->content;
  return geometry->transpose ? (GgRect){0, 0, content->height, content->width} : *content;
}

bool
gg_strips_can_shrink (const GgJob *job)
{
  GgRect size = find_shrunk_size (&job->geometry);
  int width = job->develop.width, height = job->develop.height;

  return can_sweep (job) && job->geometry.is_active && job->geometry.warp == GG_WARP_NONE &&
         width > size.width && width <= MAX_SHRINK * size.width && height >= 2 * size.height &&
         height <= MAX_SHRINK * size.height;
}

static bool
is_upright_tensor (const GgJob *job)
{
  const GgGeometry *geometry = &job->geometry;
  const GgWrite *write = &job->write;

  return (write->store == GG_STORE_F16 || write->store == GG_STORE_F32) && write->n_channels == 3 &&
         !geometry->transpose && !geometry->mirror_x && !geometry->mirror_y &&
         geometry->content.width == write->width && geometry->content.height == write->height;
}

GgStripLaunch
gg_strips_plan_shrinking (GgJob *job)
{
  bool is_final = is_upright_tensor (job);
  GgStrips strips = describe (job, is_final && job->write.swap_red_blue, 1);
  GgRect size = find_shrunk_size (&job->geometry);

  strips.n_columns = job->develop.width = job->geometry.width = size.width;
  strips.n_rows = job->develop.height = job->geometry.height = size.height;
  job->geometry.is_active = !is_final;
  strips.write = gg_job_for_developing (job).write;

  /* The strip begins up to 8 columns before the warp's first output does. */
  strips.columns_per_warp = (GG_SWEEP_WIDTH - GG_SWEEP_SPAN) * size.width / strips.region.width;
  int n_strips = divide_up (size.width, strips.columns_per_warp);
  strips.rows_per_warp = gg_px_min (divide_up (size.height * n_strips, SHRINKING_WARPS),
                                    MOST_SHRUNK_PIXELS / strips.columns_per_warp);
  strips.scale = 255 * ((float) size.width / (float) strips.region.width) *
                 ((float) size.height / (float) strips.region.height);

  size_t shared_bytes =
      3 * sizeof (float) * GG_GPU_LANES * GG_SWEEP_SPAN +
      (GG_SPAN_BYTES + 3 * sizeof (float) * strips.rows_per_warp) * strips.columns_per_warp;
  return (GgStripLaunch){job->correction.is_active ? GG_KERNEL_corrected_shrink : GG_KERNEL_shrink,
                         strips, n_strips, size.height, shared_bytes};
}
