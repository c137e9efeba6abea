#include "pipeline/rules.h"

#include "base/error.h"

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
      ((bit & (BIT (MATRIX) | BIT (WINDOW) | BIT (GAMMA))) ||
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

/* Why the input, or another key, rules the key out, or NULL. */
static const char *
find_input_objection (const GgPlan *plan, GgKey key)
{
  const GgSetting *settings = plan->pipeline->settings;
  const GgInput *in = &plan->job.input;
  const GgEncoding *encoding = &in->encoding;
  gboolean has_colour = in->is_mosaic || in->n_planes == 3;

  switch (key) {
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
    return settings[GG_KEY_UNDISTORT].is_given || settings[GG_KEY_CALIBRATION].is_given
               ? NULL
               : "it needs undistort= or calibration=";
  case GG_KEY_REGION:
    return settings[key].numbers[2] + settings[key].numbers[0] <= in->width &&
                   settings[key].numbers[3] + settings[key].numbers[1] <= in->height
               ? NULL
               : "it does not lie inside the frame";
  case GG_KEY_CALIBRATION:
    return settings[GG_KEY_UNDISTORT].is_given || settings[GG_KEY_REMAP].is_given
               ? "give only one of undistort=, calibration= and remap="
               : NULL;
  case GG_KEY_BALANCE:
    return has_colour ? NULL : "it has no colour (a mosaic stored as mono needs pattern=)";
  case GG_KEY_DEMOSAIC:
    return in->is_mosaic || settings[key].keyword == GG_DEMOSAIC_NONE
               ? NULL
               : "it is not a Bayer format (a mosaic stored as mono needs pattern=)";
  case GG_KEY_MATRIX:
    return plan->job.develop.method != GG_METHOD_MONO ? NULL
                                                      : "there is no RGB image to apply it to";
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
