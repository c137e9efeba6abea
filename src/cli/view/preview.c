#include "cli/view/preview.h"

#include "base/text.h"
#include "pipeline/words.h"

#include <math.h>

gboolean
makes_stack (const char *text)
{
  g_auto (GStrv) words = gg_pipeline_split (text, NULL);
  const char *polar = gg_words_find (words, "polar");

  return gg_words_find (words, "tiles") != NULL ||
         (polar != NULL && gg_text_find (polar, GG_KEYS ("stokes", "angles")) >= 0);
}

char *
make_preview_text (const char *text, const OutputShape *shape)
{
  g_auto (GStrv) words = gg_pipeline_split (text, NULL);
  double scale = sqrt (MAX_PICTURE_PIXELS / ((double) shape->width * MAX (shape->height, 1)));
  gboolean is_mono = shape->n_channels == 1 && shape->output != GG_OUTPUT_NV12;

  if (shape->output == GG_OUTPUT_RAW || scale >= 1 || gg_words_find (words, "stage") != NULL ||
      makes_stack (text)) {
    g_autofree char *kept =
        gg_pipeline_filter (text,
                            GG_KEYS (GG_READ_KEYS, GG_CORRECTION_KEYS, "pedestal", "region",
                                     "average", "overlap", "polar"),
                            TRUE, NULL);
    const char *crop = gg_words_find (words, "polar") != NULL ? "crop=2x2" : "crop=1x1";

    return g_strconcat (shape->output == GG_OUTPUT_RAW ? "output=samples" : crop, " stats=on ",
                        kept, NULL);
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
