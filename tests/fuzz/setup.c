/* What loads must save, and load again as the same. */
#include "fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  GError *error = NULL;

  write_input ("setup.ini", data, size);
  g_autoptr (GgSetup) setup = gg_setup_load ("setup.ini", &error);
  if (!is_accepted (setup != NULL, &error) ||
      !is_accepted (gg_setup_save (setup, "again.ini", &error), &error))
    return 0;

  g_autoptr (GgSetup) again = gg_setup_load ("again.ini", &error);
  g_assert_no_error (error);
  for (guint i = 0; i < gg_setup_get_camera_count (setup); i++) {
    g_assert_cmpstr (gg_setup_get_camera_name (setup, i), ==, gg_setup_get_camera_name (again, i));
    g_assert_cmpstr (gg_setup_get_pipeline_text (setup, i, 0), ==,
                     gg_setup_get_pipeline_text (again, i, 0));
  }
  return 0;
}
