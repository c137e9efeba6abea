#include "pipeline/rules.h"

#include "base/error.h"
#include "pipeline/sequence.h"

#define BIT(key) (G_GUINT64_CONSTANT (1) << GG_KEY_##key)

static gboolean
is_tensor_or_float (GgOutput output)
{
  return output == GG_OUTPUT_MONO32F || output == GG_OUTPUT_CHW16F || output == GG_OUTPUT_CHW32F;
}

static gboolean
is_mono (GgOutput output)
{
  return output == GG_OUTPUT_MONO8 || output == GG_OUTPUT_MONO16 || output == GG_OUTPUT_MONO32F;
}

/* Why the output rules the key out, or NULL. */
static const char *
find_output_objection (const GgPlan *plan, GgKey key)
{
  const GgSetting *setting = &plan->pipeline->settings[key];
  GgOutput output = plan->output;
  guint64 bit = G_GUINT64_CONSTANT (1) << key;

  if (output == GG_OUTPUT_RAW && !(bit & (BIT (OUTPUT) | BIT (STATS) | BIT (REGION) |
                                          BIT (PATTERN) | BIT (BYTESWAP) | BIT (RANGE))))
    return "output=raw is the payload as sent";
  if (output == GG_OUTPUT_SAMPLES &&
      ((bit &
        (BIT (MATRIX) | BIT (WINDOW) | BIT (GAMMA) | BIT (POLAR) | BIT (SHARPEN) | BIT (LUT))) ||
       (key == GG_KEY_DEMOSAIC && setting->keyword != GG_DEMOSAIC_NONE)))
    return "output=samples keeps the input's own counts";
  if ((bit & (BIT (MEAN) | BIT (STD))) && !is_tensor_or_float (output))
    return "it needs output=chw16f, chw32f or mono32f";
  if ((bit & (BIT (MEAN) | BIT (STD))) && is_mono (output) && setting->n_numbers == 3)
    return "a mono output takes one number";
  if (key == GG_KEY_CHANNELS &&
      (is_mono (output) || output == GG_OUTPUT_NV12 || output == GG_OUTPUT_SAMPLES))
    return "this output has no order of red and blue to choose";
  if (key == GG_KEY_CHANNELS && output == GG_OUTPUT_BGR8 && setting->keyword == GG_CHANNELS_RGB)
    return "it contradicts output=bgr8";
  return NULL;
}

const char *
gg_rules_find_cell_objection (const GgLayout *layout)
{
  if (layout->info->polarizers == GG_POLARIZERS_NONE)
    return "this is the format of an ordinary sensor; on a polarization camera, set a PixelFormat "
           "such as Polarized8, PolarizeMono8 or BayerRGPolarized8";
  if (layout->x % 2 != 0 || layout->y % 2 != 0)
    return "the frame begins inside a cell of polarizers; set an even OffsetX and OffsetY";
  if (layout->readout.axes[0].is_reversed || layout->readout.axes[1].is_reversed)
    return "a reversed sensor has its polarizers in another order; turn ReverseX and ReverseY off, "
           "and use flip=";
  return NULL;
}

static gboolean
are_even (const double *numbers, int count)
{
  for (int i = 0; i < count; i++)
    if ((guint64) numbers[i] % 2 != 0)
      return FALSE;
  return TRUE;
}

/* Why polar= rules the key out, or NULL. */
static const char *
find_polar_objection (const GgPlan *plan, GgKey key)
{
  const GgSetting *setting = &plan->pipeline->settings[key];
  GgPolar polar = plan->job.develop.polar;
  gboolean is_light = polar == GG_POLAR_INTENSITY || polar == GG_POLAR_ANGLES;
  guint64 bit = G_GUINT64_CONSTANT (1) << key;

  if (bit & (BIT (DEMOSAIC) | BIT (DENOISE) | BIT (SHARPEN) | BIT (UNDISTORT) | BIT (FISHEYE) |
             BIT (CALIBRATION) | BIT (REMAP)))
    return "it does not go with polar=; leave one of them out";
  if (key == GG_KEY_BALANCE && gg_setting_is_keyword (setting))
    return "with polar=, statistics have no colours; give three gains";
  if (key == GG_KEY_MATRIX && !is_light)
    return "it goes only with polar=intensity and polar=angles";
  if (polar == GG_POLAR_STOKES && (bit & (BIT (WINDOW) | BIT (GAMMA) | BIT (LUT))))
    return "polar=stokes has negative values; scale them with mean= and std=";
  if (polar == GG_POLAR_STOKES && key == GG_KEY_OUTPUT && !is_tensor_or_float (plan->output))
    return "polar=stokes has negative values; use output=chw32f, chw16f or mono32f";
  if (key == GG_KEY_WINDOW && gg_setting_is_keyword (setting) && !is_light)
    return "it follows the brightness, which this polar= does not show; give LO,HI";
  if (key == GG_KEY_CROP && !are_even (setting->numbers + 2, 2))
    return "polar= works on 2x2 cells; give an even X and Y";
  return NULL;
}

static const char *
find_overlap_objection (const GgPlan *plan)
{
  const GgSetting *settings = plan->pipeline->settings;
  const GgInput *in = &plan->job.input;
  int n_rows = plan->job.overlap.n_rows;

  if (settings[GG_KEY_AVERAGE].is_given)
    return "give either average= or overlap=";
  if (settings[GG_KEY_CALIBRATION].is_given)
    return "calibration= is of single frames; use remap= with a table for the joined image";
  if (n_rows > in->height)
    return "a frame has fewer rows than that; overlap less, or raise the camera's Height";
  if (in->is_mosaic && in->is_polarized && n_rows % 4 != 0)
    return "the sensor's pattern repeats every 4 rows; give a multiple of 4";
  if ((in->is_mosaic || in->is_polarized) && n_rows % 2 != 0)
    return "the sensor's pattern repeats every 2 rows; give an even number";
  for (GgKey key = GG_KEY_DARK; key <= GG_KEY_DEFECTS; key++)
    if (settings[key].is_given && settings[key].picture->height > 1)
      return "it needs dark, flat and defect maps of one row";
  return gg_sequence_find_objection (&plan->layout);
}

static const char *
find_tiles_objection (const GgPlan *plan)
{
  const GgSetting *settings = plan->pipeline->settings;
  const double *n = settings[GG_KEY_TILES].numbers;
  GgMethod method = plan->job.develop.method;

  if (n[2] >= MIN (n[0], n[1]))
    return "the overlap must be less than the tile's width and height";
  if ((method == GG_METHOD_BIN2 || method == GG_METHOD_POLAR) &&
      (!are_even (n, 3) || !are_even (settings[GG_KEY_CROP].numbers + 2, 2)))
    return "each pixel is made of a 2x2 cell; give an even size and overlap, and to any crop an "
           "even X and Y";
  return NULL;
}

/* Why the input, or another key, rules the key out, or NULL. */
static const char *
find_input_objection (const GgPlan *plan, GgKey key)
{
  const GgSetting *settings = plan->pipeline->settings;
  const GgInput *in = &plan->job.input;
  const GgEncoding *encoding = &in->encoding;
  gboolean has_colour = in->is_mosaic || in->n_planes == 3;

  switch (key) {
  case GG_KEY_AVERAGE:
    return encoding->packing != GG_PACKING_FLOAT ? NULL : "it needs a format of whole numbers";
  case GG_KEY_OVERLAP:
    return find_overlap_objection (plan);
  case GG_KEY_DENOISE:
    return in->n_planes == 1 ? NULL
                             : "it works on a sensor's own samples; set a Mono or Bayer format";
  case GG_KEY_POLAR:
    return gg_rules_find_cell_objection (&plan->layout);
  case GG_KEY_TILES:
    return find_tiles_objection (plan);
  case GG_KEY_FISHEYE:
    return settings[GG_KEY_UNDISTORT].is_given || settings[GG_KEY_CALIBRATION].is_given ||
                   settings[GG_KEY_REMAP].is_given
               ? "give only one of undistort=, fisheye=, calibration= and remap="
               : NULL;
  case GG_KEY_PATTERN:
    return in->n_planes == 1 ? NULL : "only Mono and Bayer formats can have a pattern";
  case GG_KEY_RANGE:
    return encoding->packing == GG_PACKING_YUV ? NULL : "only YUV and YCbCr formats have a range";
  case GG_KEY_BYTESWAP:
    return encoding->depth > 8 && encoding->bits == 16 * in->n_planes
               ? NULL
               : "its samples are not 16-bit words";
  case GG_KEY_BLACK:
    return settings[key].numbers[0] < in->highest ? NULL : "it leaves nothing above black";
  case GG_KEY_PEDESTAL:
    return settings[key].numbers[0] < in->highest ? NULL : "it leaves nothing below full scale";
  case GG_KEY_LENS:
    return settings[GG_KEY_UNDISTORT].is_given || settings[GG_KEY_FISHEYE].is_given ||
                   settings[GG_KEY_CALIBRATION].is_given
               ? NULL
               : "it needs undistort=, fisheye= or calibration=";
  case GG_KEY_REGION:
    return settings[key].numbers[2] + settings[key].numbers[0] <= in->width &&
                   settings[key].numbers[3] + settings[key].numbers[1] <=
                       gg_plan_count_rows (&plan->job)
               ? NULL
               : "it does not lie inside the frame";
  case GG_KEY_CALIBRATION:
    return settings[GG_KEY_UNDISTORT].is_given || settings[GG_KEY_REMAP].is_given
               ? "give only one of undistort=, calibration= and remap="
               : NULL;
  case GG_KEY_BALANCE:
    return has_colour ? NULL : "it has no colour (a mosaic stored as mono needs pattern=)";
  case GG_KEY_DEMOSAIC:
    if (settings[key].keyword == GG_DEMOSAIC_NEURAL && encoding->packing == GG_PACKING_FLOAT)
      return "the network is for formats of whole numbers; use demosaic=best";
    return in->is_mosaic || settings[key].keyword == GG_DEMOSAIC_NONE
               ? NULL
               : "it is not a Bayer format (a mosaic stored as mono needs pattern=)";
  case GG_KEY_MATRIX:
    return gg_plan_has_colour (plan) ? NULL : "there is no RGB image to apply it to";
  case GG_KEY_REMAP:
    return settings[GG_KEY_UNDISTORT].is_given ? "give either undistort= or remap=" : NULL;
  case GG_KEY_FIT:
    return settings[GG_KEY_RESIZE].is_given ? NULL : "it needs resize=";
  case GG_KEY_OUTPUT:
    return plan->output == GG_OUTPUT_SAMPLES && encoding->packing == GG_PACKING_FLOAT
               ? "float samples do not fit 16 bits; use output=mono32f or raw"
               : NULL;
  default:
    return NULL;
  }
}

gboolean
gg_rules_check (const GgPlan *plan, GError **error)
{
  for (GgKey key = 0; key < GG_N_KEYS; key++) {
    const GgSetting *setting = &plan->pipeline->settings[key];
    const char *objection = setting->is_given ? find_output_objection (plan, key) : NULL;

    if (setting->is_given && objection == NULL && plan->job.input.is_polarized)
      objection = find_polar_objection (plan, key);
    if (setting->is_given && objection == NULL)
      objection = find_input_objection (plan, key);
    if (objection != NULL) {
      g_autofree char *input = gg_layout_describe (&plan->layout);
      return gg_fail (error, GG_ERROR_INVALID, "%s=%s makes no sense for %s to %s: %s",
                      gg_key_get_name (key), setting->text, input,
                      gg_output_get_name (plan->output), objection);
    }
  }
  return TRUE;
}
