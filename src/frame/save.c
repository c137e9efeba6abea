#include "frame/image.h"

#include "base/error.h"
#include "frame/picture.h"

#include <gpugrab/image.h>

gboolean
gg_image_save (GgImage *image, const char *path, GError **error)
{
  g_return_val_if_fail (image != NULL && image->frame != NULL && path != NULL, FALSE);
  GgPicture picture = gg_image_view (image->frame, image);
  gsize size = gg_image_get_size_bytes (image);
  g_autofree gpointer downloaded = NULL;

  if (gg_image_get_height (image) == 0)
    return gg_fail (error, GG_ERROR_INVALID, "Cannot write %s: the frame has ended above the crop",
                    path);
  if (picture.data == NULL) {
    if ((picture.data = downloaded = g_try_malloc (size)) == NULL)
      return gg_fail (error, GG_ERROR_NO_MEMORY, "No memory for an image of %zu bytes", size);
    if (!gg_image_download (image, downloaded, size, 0, error))
      return FALSE;
  }
  g_autofree gpointer fitted G_GNUC_UNUSED = gg_image_fit_to_file (image, path, &picture);
  return gg_file_write (path, &picture, error);
}
