/* Plants defects in a grey image, and has the stage of defects.cu count them. It runs in the folder
 * that has libdefects.so. */
#include "sample.h"

int
main (void)
{
  static guint8 pixels[480][640];

  memset (pixels, 100, sizeof pixels);
  for (int i = 1; i <= 25; i++)
    pixels[17 * i][23 * i] = 255;

  g_autoptr (GgFrame) frame =
      process_mono8 (*pixels, 640, 480, "stage=./libdefects.so:count_defects", GG_BACKEND_AUTO);
  GgImage *image = gg_frame_get_image (frame, NULL);
  const guint32 *count = gg_image_get_stage_result (image, "count_defects", NULL);
  g_print ("%u defects in %.1f us\n", *count,
           (double) gg_image_get_stage_duration_ns (image, "count_defects") / 1e3);
  check (*count == 25);
  return 0;
}
