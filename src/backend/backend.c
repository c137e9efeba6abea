#include "backend/backend.h"

#include <gpugrab/error.h>

/* Falls back only where there is no GPU to speak of, never to hide one that fails. */
static GgDevice *
open_any (int index, GError **error)
{
  g_autoptr (GError) why_not = NULL;
  GgDevice *device = gg_cuda_open (index, &why_not);

  if (device != NULL)
    return device;
  if (index >= 0 || !g_error_matches (why_not, GG_ERROR, GG_ERROR_NO_GPU)) {
    g_propagate_error (error, g_steal_pointer (&why_not));
    return NULL;
  }

  device = gg_cpu_open (index, error);
  g_free (device->description);
  /* Only the cause: the advice after it is for those who insist on CUDA. */
  device->description = g_strndup (why_not->message, strcspn (why_not->message, ";"));
  g_info ("Using the CPU backend: %s", device->description);
  return device;
}

GgDeviceOpener
gg_backend_get_opener (GgBackend backend)
{
  return backend == GG_BACKEND_CUDA  ? gg_cuda_open
         : backend == GG_BACKEND_CPU ? gg_cpu_open
                                     : open_any;
}

GgDevice *
gg_device_ref (GgDevice *device)
{
  return g_atomic_rc_box_acquire (device);
}

static void
close_device (gpointer data)
{
  GgDevice *device = data;
  device->ops->close (device);
  g_free (device->description);
  g_free (device->near_cpus);
}

void
gg_device_unref (GgDevice *device)
{
  g_atomic_rc_box_release_full (device, close_device);
}
