#include "cli/view/shown-frame.h"

GgFrame *
take_shown_frame (ViewCamera *camera, GgImage **image, GError **error)
{
  for (guint64 number = 0;;) {
    g_autoptr (GgFrame) frame = await_frame (camera, &number, error);
    if (frame == NULL ||
        (*image = gg_frame_get_image (frame, get_shown_pipeline (camera)->name)) != NULL)
      return g_steal_pointer (&frame);
  }
}

gboolean
map_to_frame (ViewCamera *camera, double *points, guint n_points, guint *frame_size, GError **error)
{
  GgImage *image = NULL;
  g_autoptr (GgFrame) frame = take_shown_frame (camera, &image, error);

  if (frame == NULL)
    return FALSE;
  for (double *point = points; n_points-- > 0; point += 2)
    gg_image_map_to_sensor (image, point[0] - 0.5, point[1] - 0.5, &point[0], &point[1]);
  gg_frame_get_region (frame, NULL, NULL, &frame_size[0], &frame_size[1]);
  return TRUE;
}
