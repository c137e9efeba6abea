#include "pipeline/plan.h"

#include "base/error.h"
#include "pipeline/geometry.h"
#include "pipeline/maps.h"
#include "pipeline/rules.h"
#include "pipeline/sequence.h"

/* Float input is clipped only so far that its squares and sums stay finite. */
#define FLOAT_LIMIT 1e12f

/* No format has another pattern of cells than RGGB, so the pattern follows from the offset. */
static GgColours
find_colours (const GgSetting *settings, const GgLayout *layout)
{
  if (settings[GG_KEY_PATTERN].is_given)
    return (GgColours) settings[GG_KEY_PATTERN].keyword;
  if (settings[GG_KEY_POLAR].is_given && layout->info->polarizers == GG_POLARIZERS_RGGB)
    return (GgColours) (layout->x / 2 % 2 + layout->y / 2 % 2 * 2);
  return layout->info->colours;
}

/* What may differ from frame to frame. */
static void
describe_frame (const GgSetting *settings, const GgLayout *layout, gsize size, GgInput *in)
{
  in->size = size;
  in->row_bits = layout->row_bits;
  in->width = (int) layout->width;
  in->height = (int) layout->height;
  in->offset_x = (int) layout->x;
  in->offset_y = (int) layout->y;
  if (layout->info != NULL) {
    GgColours colours = find_colours (settings, layout);
    in->is_mosaic = gg_colours_are_mosaic (colours);
    in->red_x = (int) colours & 1;
    in->red_y = (int) colours >> 1 & 1;
  }
}

void
gg_input_set_yuv_matrix (GgInput *in, GgColours colours, const GgSetting *range)
{
  gboolean is_709 = colours == GG_COLOURS_YUV_LIMITED_709;
  gboolean is_limited = range != NULL && range->is_given ? range->keyword == GG_RANGE_LIMITED
                                                         : colours != GG_COLOURS_YUV_FULL_601;
  double red = is_709 ? 0.2126 : 0.299, blue = is_709 ? 0.0722 : 0.114, green = 1 - red - blue;
  /* A little more than exact, so that rounding never leaves white short of saturated. */
  double luma = is_limited ? (float) (255.00005 / 219) : 1, chroma = is_limited ? 255.0 / 224 : 1;
  double from_u = 2 * (1 - blue) * chroma, from_v = 2 * (1 - red) * chroma;
  const double weights[3][2] = {
      {0, from_v}, {-from_u * blue / green, -from_v * red / green}, {from_u, 0}};

  for (int c = 0; c < 3; c++) {
    in->yuv_to_rgb[c][0] = (float) luma;
    in->yuv_to_rgb[c][1] = (float) weights[c][0];
    in->yuv_to_rgb[c][2] = (float) weights[c][1];
    in->yuv_to_rgb[c][3] = is_limited ? (float) (-16 * luma) : 0;
  }
}

static void
plan_read (GgPlan *plan)
{
  const GgSetting *settings = plan->pipeline->settings;
  const GgFormatInfo *info = plan->layout.info;
  GgInput *in = &plan->job.input;
  gboolean is_float = info->encoding.packing == GG_PACKING_FLOAT;

  in->encoding = info->encoding;
  in->byteswap = settings[GG_KEY_BYTESWAP].is_given;
  in->n_planes = info->colours >= GG_COLOURS_RGB ? 3 : 1;
  in->is_polarized = settings[GG_KEY_POLAR].is_given;
  in->full_scale = gg_format_get_full_scale (info);
  in->lowest = is_float ? -FLOAT_LIMIT : 0;
  in->highest = is_float ? FLOAT_LIMIT : in->full_scale;
  if (info->encoding.packing == GG_PACKING_YUV)
    gg_input_set_yuv_matrix (in, info->colours, &settings[GG_KEY_RANGE]);
  plan->job.average.n_frames = (int) settings[GG_KEY_AVERAGE].numbers[0];
  plan->job.overlap.n_rows = (int) settings[GG_KEY_OVERLAP].numbers[0];
  plan->job.overlap.is_joined = settings[GG_KEY_OVERLAP].is_given;
}

void
gg_plan_reserve_scratch (GgPlan *plan, gsize size)
{
  GgAuxiliary *scratch = &plan->auxiliaries[GG_AUXILIARY_SCRATCH];
  scratch->size = MAX (scratch->size, size);
}

void
gg_plan_add_statistics (GgPlan *plan)
{
  plan->has_statistics = TRUE;
  plan->auxiliaries[GG_AUXILIARY_PARTIAL_TOTALS].size =
      sizeof (GgPartialTotals) * 3 * GG_MAX_PARTIAL_TOTALS;
}

static void
plan_correct (GgPlan *plan)
{
  const GgSetting *settings = plan->pipeline->settings, *balance = &settings[GG_KEY_BALANCE];
  GgCorrection *correction = &plan->job.correction;
  const GgInput *in = &plan->job.input;

  correction->black = (float) settings[GG_KEY_BLACK].numbers[0];
  for (int c = 0; c < 3; c++)
    correction->balance[c] = balance->n_numbers == 3 ? (float) balance->numbers[c] : 1;
  correction->pedestal = (float) settings[GG_KEY_PEDESTAL].numbers[0];
  /* Gains that differ between colours would tint what has lost its colour. A gain of 0 switches
   * its colour off. */
  correction->keeps_saturated =
      (balance->is_given || settings[GG_KEY_FLAT].is_given) &&
      (in->is_mosaic || in->n_planes == 3) && in->encoding.packing != GG_PACKING_FLOAT &&
      correction->balance[0] * correction->balance[1] * correction->balance[2] > 0;
  correction->is_active = correction->black != 0 || correction->pedestal != 0 ||
                          settings[GG_KEY_DARK].is_given || settings[GG_KEY_FLAT].is_given ||
                          settings[GG_KEY_DEFECTS].is_given || balance->is_given;
  if (settings[GG_KEY_STATS].is_given || settings[GG_KEY_REGION].is_given ||
      gg_setting_is_keyword (balance) || gg_setting_is_keyword (&settings[GG_KEY_WINDOW]))
    gg_plan_add_statistics (plan);
}

/* Chooses the method, and the output if the text gives none. */
static void
plan_develop (GgPlan *plan)
{
  static const GgMethod methods[] = {
      [GG_DEMOSAIC_MALVAR] = GG_METHOD_MALVAR, [GG_DEMOSAIC_BILINEAR] = GG_METHOD_BILINEAR,
      [GG_DEMOSAIC_BEST] = GG_METHOD_BEST,     [GG_DEMOSAIC_BIN2] = GG_METHOD_BIN2,
      [GG_DEMOSAIC_NONE] = GG_METHOD_MONO,     [GG_DEMOSAIC_NEURAL] = GG_METHOD_NEURAL,
  };
  const GgSetting *settings = plan->pipeline->settings;
  const GgInput *in = &plan->job.input;
  GgDevelop *develop = &plan->job.develop;

  if (in->is_polarized)
    develop->method = GG_METHOD_POLAR;
  else if (in->n_planes == 3)
    develop->method = GG_METHOD_COLOUR;
  else if (in->is_mosaic && plan->output != GG_OUTPUT_SAMPLES)
    develop->method = methods[settings[GG_KEY_DEMOSAIC].keyword];
  develop->polar = (GgPolar) settings[GG_KEY_POLAR].keyword;
  develop->denoise = (float) settings[GG_KEY_DENOISE].numbers[0];
  develop->sharpen = (float) settings[GG_KEY_SHARPEN].numbers[0];
  develop->has_matrix = settings[GG_KEY_MATRIX].is_given;
  for (int i = 0; i < 9; i++)
    develop->matrix[i] = (float) settings[GG_KEY_MATRIX].numbers[i];

  if (settings[GG_KEY_OUTPUT].is_given)
    return;
  if (develop->polar == GG_POLAR_STOKES)
    plan->output = GG_OUTPUT_CHW32F;
  else if (!gg_plan_has_colour (plan) && !settings[GG_KEY_LUT].is_given)
    plan->output = in->encoding.depth == 8 ? GG_OUTPUT_MONO8 : GG_OUTPUT_MONO16;
  else
    plan->output = in->encoding.depth == 8 ? GG_OUTPUT_RGB8 : GG_OUTPUT_RGB16;
}

static void
plan_warp (GgPlan *plan)
{
  const GgSetting *settings = plan->pipeline->settings;
  GgKey model = settings[GG_KEY_FISHEYE].is_given ? GG_KEY_FISHEYE : GG_KEY_UNDISTORT;
  GgGeometry *geometry = &plan->job.geometry;
  float n[12];

  for (gsize i = 0; i < G_N_ELEMENTS (n); i++)
    n[i] = (float) settings[model].numbers[i];
  if (settings[GG_KEY_UNDISTORT].is_given) {
    geometry->warp = GG_WARP_LENS;
    geometry->lens =
        (GgLens){n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11]};
  } else if (settings[GG_KEY_FISHEYE].is_given) {
    geometry->warp = GG_WARP_FISHEYE;
    geometry->lens =
        (GgLens){n[0], n[1], n[2], n[3], .k1 = n[4], .k2 = n[5], .k3 = n[6], .k4 = n[7]};
  } else if (settings[GG_KEY_REMAP].is_given) {
    geometry->warp = GG_WARP_TABLE;
    geometry->table_width = (int) settings[GG_KEY_REMAP].picture->width;
  } else if (settings[GG_KEY_CALIBRATION].is_given) {
    geometry->warp = GG_WARP_TABLE;
    geometry->table_width = (int) plan->layout.width;
  }
}

static void
plan_tone (GgPlan *plan)
{
  const GgSetting *window = &plan->pipeline->settings[GG_KEY_WINDOW];
  const GgSetting *gamma = &plan->pipeline->settings[GG_KEY_GAMMA];
  const GgInput *in = &plan->job.input;
  GgTone *tone = &plan->job.write.tone;

  tone->is_active = window->is_given || gamma->is_given ||
                    plan->pipeline->settings[GG_KEY_LUT].is_given ||
                    in->encoding.packing == GG_PACKING_FLOAT;
  tone->low = (float) window->numbers[0];
  tone->scale = (float) (1 / (window->n_numbers == 2 ? window->numbers[1] - window->numbers[0]
                                                     : in->full_scale));
  if (gg_setting_is_keyword (gamma)) {
    tone->gamma = GG_GAMMA_SRGB;
  } else if (gamma->is_given) {
    tone->gamma = GG_GAMMA_POWER;
    tone->exponent = (float) (1 / gamma->numbers[0]);
  }
}

static void
plan_lut (GgPlan *plan)
{
  const GgCube *cube = &plan->pipeline->cube;
  GgLut *lut = &plan->job.write.lut;
  gsize size = gg_cube_count_entries (cube) * sizeof *cube->entries;

  if (cube->entries == NULL)
    return;
  plan->auxiliaries[GG_AUXILIARY_LUT] = (GgAuxiliary){size, g_memdup2 (cube->entries, size)};
  lut->size = (int) cube->size;
  lut->is_3d = cube->is_3d;
  for (int c = 0; c < 3; c++) {
    double scale = (cube->size - 1) / (cube->high[c] - cube->low[c]);
    lut->scale[c] = (float) scale;
    lut->offset[c] = (float) (-cube->low[c] * scale);
  }
}

static double
number_for_channel (const GgSetting *setting, int channel, double otherwise)
{
  return setting->is_given ? setting->numbers[setting->n_numbers == 3 ? channel : 0] : otherwise;
}

static gboolean
plan_write (GgPlan *plan, GError **error)
{
  const GgSetting *settings = plan->pipeline->settings, *fill = &settings[GG_KEY_FILL];
  const GgSetting *mean = &settings[GG_KEY_MEAN], *std = &settings[GG_KEY_STD];
  GgWrite *write = &plan->job.write;
  double full_scale = gg_outputs[plan->output].full_scale;
  double gain = plan->output == GG_OUTPUT_SAMPLES ? 1
                : write->tone.is_active           ? full_scale
                                                  : full_scale / plan->job.input.full_scale;
  gboolean asks_for_three = mean->n_numbers == 3 || std->n_numbers == 3 ||
                            settings[GG_KEY_CHANNELS].is_given || settings[GG_KEY_LUT].is_given;

  write->store = gg_outputs[plan->output].store;
  write->n_channels = gg_outputs[plan->output].n_channels;
  if (write->n_channels == 0)
    write->n_channels = asks_for_three || gg_plan_has_colour (plan) ? 3 : 1;
  write->swap_red_blue =
      plan->output == GG_OUTPUT_BGR8 || settings[GG_KEY_CHANNELS].keyword == GG_CHANNELS_BGR;
  for (int c = 0; c < 3; c++) {
    write->gain[c] = (float) (gain / number_for_channel (std, c, 1));
    write->bias[c] = (float) (-number_for_channel (mean, c, 0) / number_for_channel (std, c, 1));
  }

  write->fill = (float) fill->numbers[0];
  if (full_scale > 1 && (write->fill < 0 || write->fill > full_scale))
    return gg_fail (error, GG_ERROR_INVALID, "fill=%s is outside the range of %s, 0 to %.0f",
                    fill->text, gg_output_get_name (plan->output), full_scale);
  /* nv12 is converted from RGB as it is stored, so its fill is the grey with that luma. */
  if (write->store == GG_STORE_NV12 && fill->is_given)
    write->fill = (write->fill - 16) * 255 / 219;
  return TRUE;
}

/* This and the count of tiles are 0 where there is no such thing. */
static int
count_components (const GgJob *job)
{
  return job->develop.polar == GG_POLAR_STOKES ? 3 : job->develop.polar == GG_POLAR_ANGLES ? 4 : 0;
}

static int
count_tiles (const GgJob *job)
{
  return job->geometry.tiles.n_across * job->geometry.tiles.n_down;
}

static gboolean
lay_out (const GgPlan *plan, GgJob *job, GError **error)
{
  GgWrite *write = &job->write;

  if (!gg_geometry_lay_out (plan, job, error))
    return FALSE;

  if (job->is_copy) {
    write->pitch = job->input.row_bits % 8 == 0 ? job->input.row_bits / 8 : 0;
    write->image_bytes = job->input.size;
  } else {
    GgShape shape = gg_shape_make (plan->output, (guint) write->width, (guint) write->height,
                                   (guint) write->n_channels);
    write->pitch = shape.pitch;
    write->image_bytes = shape.size;
  }
  write->n_images = MAX (count_tiles (job), 1) * MAX (count_components (job), 1);
  write->size = write->image_bytes * (gsize) write->n_images;
  return TRUE;
}

GgShape
gg_plan_get_shape (const GgPlan *plan, const GgJob *job)
{
  const GgWrite *write = &job->write;
  GgShape shape = gg_shape_make (plan->output, (guint) write->width, (guint) write->height,
                                 (guint) write->n_channels);

  shape.pitch = write->pitch;
  shape.size = write->size;
  shape.is_bgr = write->swap_red_blue;
  shape.n_tiles = (guint) count_tiles (job);
  shape.n_components = (guint) count_components (job);
  return shape;
}

static gboolean
plan_steps (GgPlan *plan, GError **error)
{
  plan_read (plan);
  plan_correct (plan);
  plan_develop (plan);
  plan_warp (plan);
  plan_tone (plan);
  plan_lut (plan);
  return gg_rules_check (plan, error) && plan_write (plan, error) &&
         gg_sequence_reserve (plan, error);
}

static gboolean
plan_unknown_format (GgPlan *plan, GError **error)
{
  for (GgKey key = 0; key < GG_N_KEYS; key++)
    if (plan->pipeline->settings[key].is_given != (key == GG_KEY_OUTPUT) ||
        plan->output != GG_OUTPUT_RAW)
      return gg_fail (error, GG_ERROR_UNSUPPORTED,
                      "Unsupported pixel format 0x%08X; set another PixelFormat, or take the "
                      "payload as it is with the pipeline \"output=raw\" alone",
                      plan->layout.format);
  plan->job.write.n_channels = 1;
  return TRUE;
}

GgPlan *
gg_plan_new (GgPipeline *pipeline, const GgLayout *layout, gsize payload_bytes, GError **error)
{
  g_autoptr (GgPlan) plan = g_new0 (GgPlan, 1);
  GgJob *job = &plan->job;

  plan->pipeline = gg_pipeline_ref (pipeline);
  plan->layout = *layout;
  plan->output = (GgOutput) pipeline->settings[GG_KEY_OUTPUT].keyword;
  job->is_copy = pipeline->settings[GG_KEY_OUTPUT].is_given && plan->output == GG_OUTPUT_RAW;
  describe_frame (pipeline->settings, layout, payload_bytes, &job->input);

  if (!(layout->info != NULL ? plan_steps (plan, error) : plan_unknown_format (plan, error)) ||
      !lay_out (plan, job, error))
    return NULL;

  /* The first frame has nothing to join. */
  GgJob first = *job;
  first.overlap.is_joined = FALSE;
  if (!lay_out (plan, &first, error))
    return NULL;

  GgShape shape = gg_plan_get_shape (plan, job);
  if ((!job->is_copy && !gg_shape_check (&shape, error)) || !gg_maps_prepare (plan, error))
    return NULL;

  if (job->develop.denoise > 0)
    plan->auxiliaries[GG_AUXILIARY_DENOISED].size =
        sizeof (float) * layout->width * (gsize) gg_plan_count_rows (job);
  return g_steal_pointer (&plan);
}

void
gg_plan_free (GgPlan *plan)
{
  for (int i = 0; i < GG_N_AUXILIARIES; i++)
    g_free (plan->auxiliaries[i].contents);
  gg_pipeline_unref (plan->pipeline);
  g_free (plan);
}

/* From the sensor's pixels to the frame's. */
static void
aim_lens (const GgPlan *plan, const GgLayout *layout, GgLens *lens)
{
  if (plan->pipeline->settings[GG_KEY_LENS].keyword != GG_LENS_SENSOR)
    return;
  float across = (float) gg_axis_get_step (&layout->readout.axes[0]),
        down = (float) gg_axis_get_step (&layout->readout.axes[1]);

  lens->fx /= across;
  lens->fy /= down;
  lens->cx = (lens->cx - (float) gg_axis_get_centre (&layout->readout.axes[0])) / across -
             (float) layout->x;
  lens->cy =
      (lens->cy - (float) gg_axis_get_centre (&layout->readout.axes[1])) / down - (float) layout->y;
}

static gboolean
differ_in_pattern_at_most (const GgLayout *a, const GgLayout *b)
{
  if (a->format == b->format)
    return TRUE;
  if (a->info == NULL || b->info == NULL)
    return FALSE;
  const GgEncoding *first = &a->info->encoding, *second = &b->info->encoding;
  return gg_colours_are_mosaic (a->info->colours) && gg_colours_are_mosaic (b->info->colours) &&
         first->packing == second->packing && first->bits == second->bits &&
         first->depth == second->depth;
}

gboolean
gg_plan_check_frame (const GgPlan *plan, const GgLayout *layout, gsize size, GError **error)
{
  gboolean is_plain_copy = plan->job.is_copy && !plan->has_statistics;

  if (!is_plain_copy &&
      (layout->width != plan->layout.width || layout->height > plan->layout.height ||
       !differ_in_pattern_at_most (layout, &plan->layout))) {
    g_autofree char *got = gg_layout_describe (layout);
    g_autofree char *expected = gg_layout_describe (&plan->layout);
    return gg_fail (error, GG_ERROR_INVALID, "The frame is %s, but the stream was started for %s",
                    got, expected);
  }
  if (plan->do_maps_cover_sensor &&
      ((guint64) layout->x + layout->width > plan->map_width ||
       (!plan->are_maps_one_row && (guint64) layout->y + layout->height > plan->map_height)))
    return gg_fail (error, GG_ERROR_INVALID,
                    "The frame at %u, %u lies outside the pipeline's maps of %ux%u", layout->x,
                    layout->y, plan->map_width, plan->map_height);
  if (plan->does_table_follow_sensor &&
      (layout->x != plan->layout.x || layout->y != plan->layout.y))
    return gg_fail (error, GG_ERROR_INVALID,
                    "The frame has moved to %u, %u since calibration= was prepared; set the "
                    "pipeline again",
                    layout->x, layout->y);
  const char *objection =
      plan->job.input.is_polarized ? gg_rules_find_cell_objection (layout) : NULL;
  if (objection != NULL)
    return gg_fail (error, GG_ERROR_INVALID, "polar= cannot take the frame: %s", objection);
  if (size < MAX (gg_layout_get_bytes (layout), 1))
    return gg_fail (error, GG_ERROR_INVALID, "Only %zu bytes arrived of an image of %zu", size,
                    gg_layout_get_bytes (layout));
  return gg_sequence_check_frame (plan, layout, error);
}

/* It ends early in a frame that is shorter than the plan's. */
static GgRect
find_region (const GgSetting *region, const GgJob *job)
{
  const double *n = region->numbers;
  int height = gg_plan_count_rows (job);

  if (!region->is_given)
    return (GgRect){0, 0, job->input.width, height};
  if (n[3] >= height)
    return (GgRect){0};
  return (GgRect){(int) n[2], (int) n[3], (int) n[0], MIN ((int) n[1], height - (int) n[3])};
}

static void
aim_auxiliaries (gpointer const *auxiliaries, GgJob *job)
{
  job->overlap.joined = auxiliaries[GG_AUXILIARY_JOINED];
  job->average.history = auxiliaries[GG_AUXILIARY_HISTORY];
  job->average.sums = auxiliaries[GG_AUXILIARY_SUMS];
  job->average.means = auxiliaries[GG_AUXILIARY_MEANS];
  job->denoised = auxiliaries[GG_AUXILIARY_DENOISED];
  job->geometry.table = auxiliaries[GG_AUXILIARY_TABLE];
  job->write.lut.entries = auxiliaries[GG_AUXILIARY_LUT];
  job->partial_totals = auxiliaries[GG_AUXILIARY_PARTIAL_TOTALS];
  job->scratch = auxiliaries[GG_AUXILIARY_SCRATCH];
}

gboolean
gg_plan_make_job (const GgPlan *plan, const GgLayout *layout, gsize size, const GgJobMemory *memory,
                  GgJob *job, GError **error)
{
  if (!gg_plan_check_frame (plan, layout, size, error))
    return FALSE;

  *job = plan->job;
  describe_frame (plan->pipeline->settings, layout, size, &job->input);
  job->input.data = memory->input;
  job->write.data = memory->output;
  gg_maps_aim (plan, layout, memory->auxiliaries, job);
  aim_lens (plan, layout, &job->geometry.lens);
  aim_auxiliaries (memory->auxiliaries, job);
  gg_history_apply (memory->history, memory->follows, job);
  job->statistics = plan->has_statistics ? memory->statistics : NULL;
  if (gg_setting_is_keyword (&plan->pipeline->settings[GG_KEY_BALANCE]))
    job->correction.auto_balance = memory->statistics->balance;
  if (gg_setting_is_keyword (&plan->pipeline->settings[GG_KEY_WINDOW]))
    job->write.tone.auto_window = &memory->statistics->window;
  job->metering.region = find_region (&plan->pipeline->settings[GG_KEY_REGION], job);
  return lay_out (plan, job, error);
}
