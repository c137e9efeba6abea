#include "backend/backend.h"

#include "backend/survey.h"
#include "base/error.h"
#include "launch.h"
#include "platform/system.h"

typedef struct {
  GgDevice base;
  gpointer context; /* the device's primary context */
} CudaDevice;

/* The caller's device is restored through the driver: cudaSetDevice would create a context on
 * GPU 0 for a thread that had none, and would displace a context that is not primary. */
static struct {
  int (*get_current) (gpointer *context);
  int (*set_current) (gpointer context);
  int (*exchange_capture_mode) (int *mode);
} driver;

static gpointer
load_driver (gpointer data G_GNUC_UNUSED)
{
  g_autofree char *cause = NULL;
  gpointer library = gg_library_load (gg_cuda_driver_name, &cause);

  if (library != NULL) {
    *(gpointer *) &driver.get_current = gg_library_find (library, "cuCtxGetCurrent");
    *(gpointer *) &driver.set_current = gg_library_find (library, "cuCtxSetCurrent");
    *(gpointer *) &driver.exchange_capture_mode =
        gg_library_find (library, "cuThreadExchangeStreamCaptureMode");
  }
  return library;
}

typedef struct {
  gpointer ours, callers;
  int capture_mode;
} Visit;

/* While any thread captures a graph in global mode, CUDA forbids all others to wait or allocate,
 * and fails the capture if they try. A thread in relaxed mode is exempt. */
static Visit
relax (void)
{
  Visit visit = {.capture_mode = cudaStreamCaptureModeRelaxed};

  driver.exchange_capture_mode (&visit.capture_mode);
  driver.get_current (&visit.callers);
  visit.ours = visit.callers;
  return visit;
}

static Visit
enter (GgDevice *device)
{
  Visit visit = relax ();

  visit.ours = ((CudaDevice *) device)->context;
  if (visit.callers != visit.ours)
    driver.set_current (visit.ours);
  return visit;
}

static void
leave (Visit *visit)
{
  if (visit->callers != visit->ours)
    driver.set_current (visit->callers);
  driver.exchange_capture_mode (&visit->capture_mode);
}

/* Makes the device current until the end of the block. */
#define VISIT(device) __attribute__ ((cleanup (leave), unused)) Visit visit = enter (device)

/* Not all of CUDA 12's headers have these. */
enum {
  ERROR_CONTAINED = 226,
  ERROR_TENSOR_MEMORY_LEAK = 721,
};

static gboolean
is_sticky (cudaError_t status)
{
  switch ((int) status) {
  case ERROR_CONTAINED:
  case ERROR_TENSOR_MEMORY_LEAK:
  case cudaErrorExternalDevice:
  case cudaErrorMpsClientTerminated:
  case cudaErrorAssert:
  case cudaErrorContextIsDestroyed:
  case cudaErrorECCUncorrectable:
  case cudaErrorHardwareStackError:
  case cudaErrorIllegalAddress:
  case cudaErrorIllegalInstruction:
  case cudaErrorInvalidAddressSpace:
  case cudaErrorInvalidPc:
  case cudaErrorLaunchFailure:
  case cudaErrorLaunchTimeout:
  case cudaErrorMisalignedAddress:
    return TRUE;
  default:
    return FALSE;
  }
}

static gboolean
judge (cudaError_t status, const char *call, GError **error)
{
  if (status == cudaSuccess)
    return TRUE;

  const char *cause = cudaGetErrorString (status);
  cudaGetLastError ();
  g_debug ("%s: %s", call, cause);
  if (is_sticky (status))
    return gg_fail (error, GG_ERROR_GPU_LOST,
                    "The GPU faulted (%s: %s). CUDA cannot recover from this: restart the process",
                    call, cause);
  if (status == cudaErrorMemoryAllocation)
    return gg_fail (error, GG_ERROR_NO_MEMORY,
                    "%s: %s; use fewer buffers or slots, or free memory on the GPU", call, cause);
  return gg_fail (error, GG_ERROR_GPU, "%s: %s", call, cause);
}

/* Behind a kernel that hangs, cudaFree and others would hang as well. */
static const char *why_abandoned; /* atomic */

static gboolean
check_usable (GError **error)
{
  const char *why = g_atomic_pointer_get (&why_abandoned);
  return why == NULL || gg_fail (error, GG_ERROR_GPU_LOST, "%s", why);
}

/* A macro, so that the call is not even made on an abandoned GPU. */
#define check(call, name, error) (check_usable (error) && judge (call, name, error))

static gboolean
blame_size (gsize size, GError **error)
{
  gg_prefix_error (error, "Cannot get %zu MiB: ", (size + 0xFFFFF) >> 20);
  return FALSE;
}

#define check_sized(call, name, size, error) (check (call, name, error) || blame_size (size, error))

static gboolean
cuda_pin (GgDevice *device, gpointer memory, gsize size, GError **error)
{
  VISIT (device);
  return check_sized (
      cudaHostRegister (memory, size, cudaHostRegisterPortable | cudaHostRegisterMapped),
      "cudaHostRegister", size, error);
}

static void
cuda_unpin (GgDevice *device, gpointer memory)
{
  VISIT (device);
  (void) check (cudaHostUnregister (memory), "cudaHostUnregister", NULL);
}

static struct cudaPointerAttributes
look_at (GgDevice *device, gconstpointer memory)
{
  VISIT (device);
  struct cudaPointerAttributes attributes = {0};
  (void) check (cudaPointerGetAttributes (&attributes, memory), "cudaPointerGetAttributes", NULL);
  return attributes;
}

static gboolean
cuda_is_pinned (GgDevice *device, gconstpointer memory)
{
  return look_at (device, memory).type == cudaMemoryTypeHost;
}

static gconstpointer
cuda_map (GgDevice *device, gconstpointer memory)
{
  return look_at (device, memory).devicePointer;
}

static gpointer
cuda_alloc_pinned (GgDevice *device, gsize size, GError **error)
{
  VISIT (device);
  gpointer memory = NULL;
  return check_sized (cudaHostAlloc (&memory, size, cudaHostAllocPortable | cudaHostAllocMapped),
                      "cudaHostAlloc", size, error)
             ? memory
             : NULL;
}

static void
cuda_free_pinned (GgDevice *device, gpointer memory)
{
  VISIT (device);
  (void) check (cudaFreeHost (memory), "cudaFreeHost", NULL);
}

static gpointer
cuda_alloc (GgDevice *device, gsize size, GError **error)
{
  VISIT (device);
  gpointer memory = NULL;
  return check_sized (cudaMalloc (&memory, size), "cudaMalloc", size, error) ? memory : NULL;
}

static void
cuda_free (GgDevice *device, gpointer memory, gsize size G_GNUC_UNUSED)
{
  VISIT (device);
  (void) check (cudaFree (memory), "cudaFree", NULL);
}

static gboolean
cuda_fill (GgDevice *device, gpointer to, gconstpointer from, gsize size, GError **error)
{
  VISIT (device);
  cudaStream_t queue = NULL;

  if (!check (cudaStreamCreateWithFlags (&queue, cudaStreamNonBlocking), "cudaStreamCreate", error))
    return FALSE;
  gboolean ok = check (cudaMemcpyAsync (to, from, size, cudaMemcpyHostToDevice, queue),
                       "cudaMemcpyAsync", error) &&
                check (cudaStreamSynchronize (queue), "cudaStreamSynchronize", error);
  (void) check (cudaStreamDestroy (queue), "cudaStreamDestroy", NULL);
  return ok;
}

static GgQueue *
cuda_queue_new (GgDevice *device, GError **error)
{
  VISIT (device);
  cudaStream_t queue = NULL;
  int highest = 0;

  if (device->priority == GG_PRIORITY_HIGH)
    cudaDeviceGetStreamPriorityRange (NULL, &highest);
  return check (cudaStreamCreateWithPriority (&queue, cudaStreamNonBlocking, highest),
                "cudaStreamCreate", error)
             ? (GgQueue *) queue
             : NULL;
}

static void
cuda_queue_free (GgDevice *device, GgQueue *queue)
{
  VISIT (device);
  (void) check (cudaStreamDestroy ((cudaStream_t) queue), "cudaStreamDestroy", NULL);
}

static GgEvent *
cuda_event_new (GgDevice *device, GgEventFlags flags, GError **error)
{
  VISIT (device);
  cudaEvent_t event = NULL;
  unsigned cuda_flags = (flags & GG_EVENT_TIMED ? 0 : cudaEventDisableTiming) |
                        (flags & GG_EVENT_SLEEPS ? cudaEventBlockingSync : 0);
  return check (cudaEventCreateWithFlags (&event, cuda_flags), "cudaEventCreate", error)
             ? (GgEvent *) event
             : NULL;
}

static void
cuda_event_free (GgDevice *device, GgEvent *event)
{
  VISIT (device);
  (void) check (cudaEventDestroy ((cudaEvent_t) event), "cudaEventDestroy", NULL);
}

static gboolean
cuda_copy (GgDevice *device, GgQueue *queue, gpointer to, gconstpointer from, gsize size,
           GgDirection direction, GError **error)
{
  VISIT (device);
  return check (
      cudaMemcpyAsync (to, from, size,
                       direction == GG_COPY_UP ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,
                       (cudaStream_t) queue),
      "cudaMemcpyAsync", error);
}

static gboolean
cuda_copy_rows (GgDevice *device, GgQueue *queue, gpointer to, gsize stride, gconstpointer from,
                gsize row_bytes, gsize n_rows, GError **error)
{
  VISIT (device);
  return check (cudaMemcpy2DAsync (to, stride, from, row_bytes, row_bytes, n_rows,
                                   cudaMemcpyDeviceToHost, (cudaStream_t) queue),
                "cudaMemcpy2DAsync", error);
}

static gboolean
cuda_clear (GgDevice *device, GgQueue *queue, gpointer memory, gsize size, GError **error)
{
  VISIT (device);
  return check (cudaMemsetAsync (memory, 0, size, (cudaStream_t) queue), "cudaMemsetAsync", error);
}

static gboolean
cuda_call (GgDevice *device, GgQueue *queue, GgDeviceCall func, gpointer data, GError **error)
{
  VISIT (device);
  return check_usable (error) && func (queue, data, error);
}

static gsize
cuda_measure_scratch (GgDevice *device G_GNUC_UNUSED, const GgJob *job)
{
  return gg_kernels_measure_scratch (job);
}

static gboolean
cuda_run (GgDevice *device, GgQueue *queue, const GgJob *job, GError **error)
{
  VISIT (device);
  return check (gg_kernels_launch (job, (cudaStream_t) queue), "cudaLaunchKernel", error);
}

static gboolean
cuda_record (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error)
{
  VISIT (device);
  return check (cudaEventRecord ((cudaEvent_t) event, (cudaStream_t) queue), "cudaEventRecord",
                error);
}

static gboolean
cuda_queue_wait (GgDevice *device, GgQueue *queue, GgEvent *event, GError **error)
{
  VISIT (device);
  return check (cudaStreamWaitEvent ((cudaStream_t) queue, (cudaEvent_t) event, 0),
                "cudaStreamWaitEvent", error);
}

static gboolean
cuda_host_wait (GgDevice *device, GgEvent *event, GError **error)
{
  VISIT (device);
  return check (cudaEventSynchronize ((cudaEvent_t) event), "cudaEventSynchronize", error);
}

static gboolean
cuda_drain (GgDevice *device, GgQueue *queue, GError **error)
{
  VISIT (device);
  return check (cudaStreamSynchronize ((cudaStream_t) queue), "cudaStreamSynchronize", error);
}

static gboolean
cuda_has_passed (GgDevice *device, GgEvent *event)
{
  VISIT (device);
  return !check_usable (NULL) || cudaEventQuery ((cudaEvent_t) event) != cudaErrorNotReady;
}

/* The legacy stream counts as captured while a stream that synchronises with it is. */
static gboolean
cuda_is_capturing (GgDevice *device, GgQueue *queue)
{
  VISIT (device);
  enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;

  return check_usable (NULL) && (cudaStreamIsCapturing ((cudaStream_t) queue, &capture) ==
                                     cudaErrorStreamCaptureImplicit ||
                                 capture != cudaStreamCaptureStatusNone);
}

static gint64
cuda_elapsed_ns (GgDevice *device, GgEvent *from, GgEvent *to)
{
  VISIT (device);
  float ms = 0;
  return check (cudaEventElapsedTime (&ms, (cudaEvent_t) from, (cudaEvent_t) to),
                "cudaEventElapsedTime", NULL)
             ? (gint64) (MAX (ms, 0) * 1e6)
             : -1;
}

static void
cuda_abandon (GgDevice *device G_GNUC_UNUSED, const char *why)
{
  g_atomic_pointer_set (&why_abandoned, g_intern_string (why));
}

void
gg_trace_begin (const char *name)
{
  gg_nvtx_push (name);
}

void
gg_trace_end (void)
{
  gg_nvtx_pop ();
}

/* The primary context belongs to the process. */
static void
cuda_close (GgDevice *device G_GNUC_UNUSED)
{
}

static const GgDeviceOps cuda_ops = {
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .is_pinned = cuda_is_pinned,
    .map = cuda_map,
    .alloc_pinned = cuda_alloc_pinned,
    .free_pinned = cuda_free_pinned,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .fill = cuda_fill,
    .queue_new = cuda_queue_new,
    .queue_free = cuda_queue_free,
    .event_new = cuda_event_new,
    .event_free = cuda_event_free,
    .copy = cuda_copy,
    .copy_rows = cuda_copy_rows,
    .clear = cuda_clear,
    .call = cuda_call,
    .run = cuda_run,
    .measure_scratch = cuda_measure_scratch,
    .record = cuda_record,
    .queue_wait = cuda_queue_wait,
    .host_wait = cuda_host_wait,
    .drain = cuda_drain,
    .has_passed = cuda_has_passed,
    .is_capturing = cuda_is_capturing,
    .elapsed_ns = cuda_elapsed_ns,
    .abandon = cuda_abandon,
    .close = cuda_close,
};

static gboolean
blame_driver (GError **error)
{
  GgCudaVersions versions = gg_cuda_get_versions ();

  return gg_fail (error, GG_ERROR_NO_GPU,
                  "No GPU: the NVIDIA driver is too old. It is for CUDA %d.%d, and gpugrab was "
                  "built with %d.%d; "
                  "update the driver, build gpugrab with that older CUDA, or use the cpu backend",
                  versions.driver / 1000, versions.driver % 1000 / 10, CUDART_VERSION / 1000,
                  CUDART_VERSION % 1000 / 10);
}

static gboolean
check_index (int index, int *count, GError **error)
{
  static GOnce once = G_ONCE_INIT;

  if (g_once (&once, load_driver, NULL) == NULL)
    return gg_fail (error, GG_ERROR_NO_GPU,
                    "No GPU: no NVIDIA driver is installed; install one, or use the cpu backend");

  cudaError_t status = cudaGetDeviceCount (count);
  if (is_sticky (status))
    return check (status, "cudaGetDeviceCount", error);
  if (status == cudaErrorInsufficientDriver)
    return blame_driver (error);
  if (status != cudaSuccess)
    return gg_fail (error, GG_ERROR_NO_GPU,
                    "No GPU: %s; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use the cpu backend",
                    cudaGetErrorString (status));
  if (index >= *count)
    return gg_fail (error, GG_ERROR_INVALID,
                    "There is no GPU %d; choose an index from 0 to %d, as nvidia-smi -L lists them",
                    index, *count - 1);
  return TRUE;
}

static gboolean
load_kernels (const struct cudaDeviceProp *properties, GError **error)
{
  cudaError_t status = gg_kernels_load ();

  if (status == cudaErrorUnsupportedPtxVersion || status == cudaErrorCallRequiresNewerDriver)
    return blame_driver (error);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorJitCompilerNotFound ||
      status == cudaErrorInvalidDeviceFunction)
    return gg_fail (error, GG_ERROR_NO_GPU,
                    "No GPU: this build has no kernels for the %s; build with "
                    "CMAKE_CUDA_ARCHITECTURES=%d%d, or use the cpu backend",
                    properties->name, properties->major, properties->minor);
  return check (status, "loading the kernels", error);
}

static char *
read_near_cpus (int index)
{
  g_autofree char *path =
      g_strconcat ("/sys/bus/pci/devices/", gg_cuda_survey (index).bus_id, "/local_cpulist", NULL);
  char *list = NULL;

  g_file_get_contents (path, &list, NULL, NULL);
  return list;
}

GgDevice *
gg_cuda_open (int index, GError **error)
{
  struct cudaDeviceProp properties;
  int can_register = 0, count = 0;

  index = MAX (index, 0);
  if (!check_usable (error) || !check_index (index, &count, error))
    return NULL;

  Visit visit = relax ();
  gboolean ok =
      check (cudaSetDevice (index), "cudaSetDevice", error) &&
      check (cudaGetDeviceProperties (&properties, index), "cudaGetDeviceProperties", error) &&
      check (cudaDeviceGetAttribute (&can_register, cudaDevAttrHostRegisterSupported, index),
             "cudaDeviceGetAttribute", error) &&
      load_kernels (&properties, error);
  driver.get_current (&visit.ours);
  leave (&visit);
  if (!ok)
    return NULL;

  CudaDevice *device = g_atomic_rc_box_new (CudaDevice);
  *device = (CudaDevice){
      {&cuda_ops, GG_BACKEND_CUDA, can_register ? GG_MEMORY_REGISTERED : GG_MEMORY_ALLOCATED,
       g_strdup_printf ("GPU %d, %s", index, properties.name), index, (guint) count,
       properties.integrated         ? GG_UPLOAD_MAPPED
       : properties.canMapHostMemory ? GG_UPLOAD_AUTO
                                     : GG_UPLOAD_DMA,
       read_near_cpus (index), GG_PRIORITY_NORMAL},
      visit.ours};
  return &device->base;
}
