/* Twin files and descriptions, as far as seeding their registers. The model has no socket. */
#include "fuzz/fuzz.h"

#include "twin/twin.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  GgModel *model = gg_model_new (gg_picture_new (32, 16, 3, GG_SAMPLE_U8, NULL), "FUZZ", TRUE);
  GError *error = NULL;

  write_input ("camera.twin", data, size);
  is_accepted (gg_twin_new (model, "camera.twin", &error) != NULL, &error);
  gg_model_free (model);
  return 0;
}
