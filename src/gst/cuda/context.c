#include "context.h"

#include <gmodule.h>

/* GStreamer makes contexts of its own, so its loader lacks this function of the driver. */
static GstCudaContext *
wrap_primary_context (int gpu)
{
  CUresult (*retain) (CUcontext *, CUdevice) = NULL;
  CUcontext handle = NULL;
  CUdevice device = 0;

  if (!gst_cuda_load_library () || CuInit (0) != CUDA_SUCCESS ||
      CuDeviceGet (&device, gpu) != CUDA_SUCCESS)
    return NULL;
  GModule *driver = g_module_open (GG_CUDA_DRIVER, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (driver == NULL ||
      !g_module_symbol (driver, "cuDevicePrimaryCtxRetain", (gpointer *) &retain) ||
      retain (&handle, device) != CUDA_SUCCESS)
    return NULL;

  gst_cuda_memory_init_once ();
  GstCudaContext *context = gst_cuda_context_new_wrapped (handle, device);
  if (context != NULL)
    GST_OBJECT_FLAG_SET (context, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  return context;
}

/* Encoders compare these objects and not their handles, so all sources of a process share one for
 * each GPU. Like CUDA's runtime, the process keeps it. */
static GstCudaContext *
get_shared_context (int gpu)
{
  static GMutex lock;
  static GHashTable *contexts;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  gpointer key = GINT_TO_POINTER (gpu); /* NOLINT(performance-no-int-to-ptr) */

  if (contexts == NULL)
    contexts = g_hash_table_new (NULL, NULL);
  if (g_hash_table_lookup (contexts, key) == NULL)
    g_hash_table_insert (contexts, key, wrap_primary_context (gpu));
  return g_hash_table_lookup (contexts, key);
}

GstCudaContext *
gg_gst_cuda_get_context (GstElement *element, int gpu)
{
  GstCudaContext *shared = get_shared_context (gpu), *given = NULL;
  g_autoptr (GstContext) holder = gst_element_get_context (element, GST_CUDA_CONTEXT_TYPE);

  if (shared == NULL)
    return NULL;
  /* The application may have wrapped the same context, and given that to the whole pipeline. */
  gst_cuda_handle_set_context (element, holder, gpu, &given);
  if (given != NULL && gst_cuda_context_get_handle (given) == gst_cuda_context_get_handle (shared))
    return given;
  gst_clear_object (&given);
  return gst_object_ref (shared);
}

gboolean
gg_gst_cuda_is_built (void)
{
  return TRUE;
}

gboolean
gg_gst_cuda_is_usable (int gpu)
{
  return get_shared_context (gpu) != NULL;
}

gboolean
gg_gst_cuda_answer_query (GstElement *element, int gpu, GstQuery *query)
{
  const char *type = NULL;

  if (!gst_query_parse_context_type (query, &type) || g_strcmp0 (type, GST_CUDA_CONTEXT_TYPE) != 0)
    return FALSE;
  GstCudaContext *context = gg_gst_cuda_get_context (element, gpu);
  gboolean is_answered = gst_cuda_handle_context_query (element, query, context);
  gst_clear_object (&context);
  return is_answered;
}
