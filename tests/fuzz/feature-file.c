#include "fuzz/fuzz.h"

#include "camera/feature-file.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  GError *error = NULL;

  write_input ("features.pfs", data, size);
  g_autoptr (GPtrArray) script = gg_feature_file_read ("features.pfs", &error);
  if (is_accepted (script != NULL, &error))
    for (guint i = 0; i < script->len; i++)
      g_assert_cmpstr (((GgAssignment *) script->pdata[i])->name, !=, "");
  return 0;
}
