/* A stage in a library of its own, for the CPU backend: its result is the sum of the image's bytes.
 */
#include <gpugrab/gpugrab.h>

static gboolean
run (GgStage *stage, GgImage *input, GgImage *output G_GNUC_UNUSED,
     gpointer cuda_stream G_GNUC_UNUSED, gpointer state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  const guint8 *bytes = gg_image_get_device_data (input);

  for (gsize i = 0; i < gg_image_get_size_bytes (input); i++)
    *(guint32 *) gg_stage_get_result (stage) += bytes[i];
  return TRUE;
}

GG_API gboolean sum (GgStage *stage, GgImage *input, gpointer user_data, GError **error);

gboolean
sum (GgStage *stage, GgImage *input G_GNUC_UNUSED, gpointer user_data G_GNUC_UNUSED,
     GError **error G_GNUC_UNUSED)
{
  gg_stage_declare_result_bytes (stage, sizeof (guint32));
  gg_stage_set_function (stage, run, NULL, NULL);
  return gg_stage_get_backend (stage) == GG_BACKEND_CPU;
}
