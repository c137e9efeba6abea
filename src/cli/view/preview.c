#include "cli/view/preview.h"

#include "pipeline/words.h"

#include <math.h>

char *
make_preview_text (const char *text, const OutputShape *shape)
{
  g_auto (GStrv) words = gg_pipeline_split (text, NULL);
  double scale = sqrt (MAX_PICTURE_PIXELS / ((double) shape->width * MAX (shape->height, 1)));
  gboolean is_mono = shape->n_channels == 1 && shape->output != GG_OUTPUT_NV12;

  if (shape->output == GG_OUTPUT_RAW || scale >= 1 || gg_words_find (words, "stage") != NULL) {
    g_autofree char *kept = gg_pipeline_filter (
        text, GG_KEYS (GG_READ_KEYS, GG_CORRECTION_KEYS, "pedestal", "region"), TRUE, NULL);
    return g_strconcat (shape->output == GG_OUTPUT_RAW ? "output=samples" : "crop=1x1",
                        " stats=on ", kept, NULL);
  }

  g_autofree char *kept =
      gg_pipeline_filter (text,
                          GG_KEYS ("stats", "resize", "fill", "mean", "std", "channels", "output",
                                   shape->output == GG_OUTPUT_SAMPLES ? "demosaic" : NULL),
                          FALSE, NULL);
  return g_strdup_printf ("resize=%ux%u output=%s stats=on %s%s",
                          MAX ((guint) (scale * shape->width), 1),
                          MAX ((guint) (scale * shape->height), 1), is_mono ? "mono8" : "rgb8",
                          shape->output == GG_OUTPUT_SAMPLES ? "demosaic=none " : "", kept);
}

char *
make_preview_name (const char *name)
{
  return g_strconcat ("preview of ", name, NULL);
}
