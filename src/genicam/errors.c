#include "genicam/errors.h"

#include "base/text.h"

gboolean
gg_arv_is_silence (const GError *cause)
{
  return g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_TIMEOUT) ||
         g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_NOT_CONNECTED) ||
         g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_NOT_CONTROLLER) ||
         g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_TRANSFER_ERROR);
}

gboolean
gg_arv_ok (GError *cause, const char *subject, GError **error)
{
  if (cause == NULL)
    return TRUE;

  gboolean is_silent = gg_arv_is_silence (cause);
  g_autofree char *message = gg_text_make_printable (cause->message);

  g_error_free (cause);
  return gg_fail (error, is_silent ? GG_ERROR_CAMERA : GG_ERROR_INVALID, "%s: the camera %s (%s)",
                  subject, is_silent ? "is out of reach" : "refused", message);
}
