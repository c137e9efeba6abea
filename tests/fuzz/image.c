/* Each input as every kind of image file. */
#include "fuzz/fuzz.h"

#include "image/file.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const char *const names[] = {"image.bmp", "image.jpg", "image.npy",
                                      "image.pgm", "image.png", "image.tif"};
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    write_input (names[i], data, size);
    g_autoptr (GgPicture) picture = gg_file_read (names[i], &error);
    if (is_accepted (picture != NULL, &error))
      gg_picture_get_sample (picture, gg_picture_count_samples (picture) - 1);
  }
  return 0;
}
