#include "fuzz/fuzz.h"

#include "pipeline/calibration-file.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  const char *const values[] = {"lens.yaml", "lens.yaml#right"};
  GError *error = NULL;
  GgCameraModel model;

  write_input (values[0], data, size);
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    if (is_accepted (gg_calibration_file_read (values[i], &model, &error), &error))
      gg_camera_model_distort (&model, &(double){1}, &(double){2});
  return 0;
}
