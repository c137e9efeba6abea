#include "cli/calibrate/calibration.h"

#include "cli/calibrate/chart.h"
#include "cli/calibrate/defects.h"
#include "cli/calibrate/exposures.h"
#include "frame/picture.h"
#include "pipeline/words.h"

const char *const calibration_names[] = {"dark", "flat", "defects", "colour", NULL};

guint
get_default_frame_count (CalibrationKind kind)
{
  return kind == CALIBRATE_COLOUR ? 4 : 32;
}

GgPipeline *
make_calibration_pipeline (const Calibration *calibration, GError **error)
{
  gboolean is_colour = calibration->kind == CALIBRATE_COLOUR;
  g_autofree char *kept = gg_pipeline_filter (
      calibration->pipeline,
      is_colour ? GG_KEYS (GG_READ_KEYS, GG_CORRECTION_KEYS) : GG_KEYS (GG_READ_KEYS), TRUE, error);
  g_autofree char *text =
      g_strconcat (is_colour ? "output=rgb16 stats=on " : "output=samples ", kept, NULL);

  return kept != NULL ? gg_pipeline_parse (text, error) : NULL;
}

static gboolean
needs_one_row (const Calibration *calibration)
{
  g_auto (GStrv) words = gg_pipeline_split (calibration->pipeline, NULL);
  return calibration->is_line_scan || gg_words_find (words, "overlap") != NULL;
}

gboolean
add_calibration_frame (Calibration *calibration, GgFrame *frame, GgImage *image, GError **error)
{
  GgPicture picture = gg_image_view (frame, image);
  g_autofree gpointer pixels = picture.data = g_malloc (gg_image_get_size_bytes (image));
  double black = 0, white = 0;

  if (!gg_image_download (image, pixels, gg_image_get_size_bytes (image), 0, error))
    return FALSE;
  gg_image_get_window (image, &black, &white);
  picture.full_scale = (guint) white;
  calibration->n_frames++;
  if (calibration->kind != CALIBRATE_COLOUR)
    return add_exposure (&calibration->exposures, &picture, needs_one_row (calibration), error);
  if (gg_image_get_statistics_channel_count (image) < 3)
    return gg_fail (error, GG_ERROR_INVALID,
                    "The frames have no colour; choose a colour format, or give a mosaic that is "
                    "stored as mono its pattern=");
  return add_chart_picture (&calibration->chart, calibration->corners, &picture, error);
}

gboolean
finish_calibration (Calibration *calibration, GError **error)
{
  static gboolean (*const finishers[]) (Calibration *, GError **) = {
      make_dark_frame, make_flat_field, make_defect_map, fit_chart};

  if (calibration->n_frames == 0)
    return gg_fail (error, GG_ERROR_TIMEOUT, "No frame came");
  if (!finishers[calibration->kind](calibration, error))
    return FALSE;
  if (calibration->kind != CALIBRATE_COLOUR) {
    g_autofree char *word =
        g_strconcat (calibration_names[calibration->kind], "=", calibration->out, NULL);
    GString *words = g_string_new (NULL);

    gg_words_append (words, word);
    calibration->words = g_string_free (words, FALSE);
  }
  return TRUE;
}

char *
make_calibrated_pipeline (const Calibration *calibration, GError **error)
{
  /* A dark frame holds the black level, which would otherwise be taken off twice. */
  g_autofree char *text = gg_pipeline_filter (
      calibration->pipeline, GG_KEYS (calibration->kind == CALIBRATE_DARK ? "black" : NULL), FALSE,
      error);

  return text != NULL ? gg_pipeline_join (text, calibration->words, error) : NULL;
}

void
add_calibration_json (JsonBuilder *json, const Calibration *calibration)
{
  add_json_string (json, "kind", calibration_names[calibration->kind]);
  add_json_integer (json, "frames", calibration->n_frames);
  add_json_string (json, "pipeline", calibration->words);
  add_json_string (json, "report", calibration->report);
  add_json_number (json, "error_before", calibration->error_before);
  add_json_number (json, "error_left", calibration->error_left);
  add_json_string (json, "unit", calibration->unit);
}

void
clear_calibration (Calibration *calibration)
{
  g_clear_pointer (&calibration->exposures, free_exposures);
  g_free (calibration->chart);
  g_free (calibration->words);
  g_free (calibration->report);
}
