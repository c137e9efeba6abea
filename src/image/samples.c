#include "image/codecs.h"

#include "base/error.h"

#include <errno.h>

gboolean
gg_samples_read (FILE *file, gpointer data, gsize n_bytes, GError **error)
{
  gsize n_read = fread (data, 1, n_bytes, file);

  if (n_read < n_bytes)
    return gg_fail (error, GG_ERROR_INVALID, "The pixels end after %zu of %zu bytes", n_read,
                    n_bytes);
  return TRUE;
}

gboolean
gg_samples_write (FILE *file, const GgPicture *picture, GError **error)
{
  if (fwrite (picture->data, gg_picture_get_bytes (picture), 1, file) != 1)
    return gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));
  return TRUE;
}
