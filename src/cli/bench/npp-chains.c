#include "cli/bench/npp.h"

#include <dlfcn.h>
#include <npp.h>

#define TENSOR_SIDE 640

#define FOR_EACH_FUNCTION(DO)                                                                      \
  DO ("icc", nppiCFAToRGB_8u_C1C3R_Ctx)                                                            \
  DO ("icc", nppiCFAToRGB_16u_C1C3R_Ctx)                                                           \
  DO ("icc", nppiColorTwist32f_8u_C3IR_Ctx)                                                        \
  DO ("icc", nppiGammaFwd_8u_C3IR_Ctx)                                                             \
  DO ("ig", nppiResize_8u_C3R_Ctx)                                                                 \
  DO ("idei", nppiCopy_8u_C3P3R_Ctx)                                                               \
  DO ("idei", nppiScale_8u32f_C1R_Ctx)

struct Chains {
  NppStreamContext context;
#define DECLARE(library, name) __typeof__ (name) *(name);
  FOR_EACH_FUNCTION (DECLARE)
};

static gpointer
find (const char *library, const char *name, GError **error)
{
  g_autofree char *file = g_strdup_printf ("libnpp%s.so.%d", library, NPP_VER_MAJOR);
  gpointer handle = dlopen (file, RTLD_NOW),
           function = handle != NULL ? dlsym (handle, name) : NULL;

  if (function == NULL && *error == NULL)
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "No NPP: %s", dlerror ());
  return function;
}

Chains *
load_npp (cudaStream_t stream, GError **error)
{
  struct cudaDeviceProp gpu = {0};

  cudaGetDeviceProperties (&gpu, (int) bench_setup.gpu);
  Chains chains = {.context = {.hStream = stream,
                               .nCudaDeviceId = (int) bench_setup.gpu,
                               .nMultiProcessorCount = gpu.multiProcessorCount,
                               .nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor,
                               .nMaxThreadsPerBlock = gpu.maxThreadsPerBlock,
                               .nSharedMemPerBlock = gpu.sharedMemPerBlock,
                               .nCudaDevAttrComputeCapabilityMajor = gpu.major,
                               .nCudaDevAttrComputeCapabilityMinor = gpu.minor,
                               .nStreamFlags = cudaStreamNonBlocking}};
#define LOAD(library, name) *(gpointer *) &chains.name = find (library, #name, error);
  FOR_EACH_FUNCTION (LOAD)
  return *error == NULL ? g_memdup2 (&chains, sizeof chains) : NULL;
}

static gboolean
queue_colour (const Chains *npp, guint8 *rgb, NppiSize size)
{
  static const Npp32f matrix[3][4] = {
      {1.6f, -0.4f, -0.2f}, {-0.3f, 1.5f, -0.2f}, {-0.1f, -0.5f, 1.6f}};

  return npp->nppiColorTwist32f_8u_C3IR_Ctx (rgb, 3 * size.width, size, matrix, npp->context) ==
             NPP_SUCCESS &&
         npp->nppiGammaFwd_8u_C3IR_Ctx (rgb, 3 * size.width, size, npp->context) == NPP_SUCCESS;
}

/* The small images lie behind the large one. */
static gboolean
queue_tensor (const Chains *npp, guint8 *rgb, NppiSize size)
{
  const NppiSize side = {TENSOR_SIDE, TENSOR_SIDE}, stacked = {TENSOR_SIDE, 3 * TENSOR_SIDE};
  const gsize area = (gsize) TENSOR_SIDE * TENSOR_SIDE;
  guint8 *small = rgb + (gsize) 3 * size.width * size.height;
  guint8 *planes[] = {small + 3 * area, small + 4 * area, small + 5 * area};

  return npp->nppiResize_8u_C3R_Ctx (
             rgb, 3 * size.width, size, (NppiRect){0, 0, size.width, size.height}, small,
             3 * TENSOR_SIDE, side, (NppiRect){0, 0, TENSOR_SIDE, TENSOR_SIDE}, NPPI_INTER_SUPER,
             npp->context) == NPP_SUCCESS &&
         queue_colour (npp, small, side) &&
         npp->nppiCopy_8u_C3P3R_Ctx (small, 3 * TENSOR_SIDE, planes, TENSOR_SIDE, side,
                                     npp->context) == NPP_SUCCESS &&
         npp->nppiScale_8u32f_C1R_Ctx (planes[0], TENSOR_SIDE, (Npp32f *) (small + 6 * area),
                                       4 * TENSOR_SIDE, stacked, 0, 1, npp->context) == NPP_SUCCESS;
}

gboolean
queue_npp (const Chains *chains, const Bare *bare, const guint8 *in, guint8 *out)
{
  NppiSize size = {(int) bare->width, (int) bare->height};
  NppiRect whole = {0, 0, size.width, size.height};

  if (bare->step == STEP_NPP_DEMOSAIC_16)
    return chains->nppiCFAToRGB_16u_C1C3R_Ctx (
               (const Npp16u *) in, 2 * size.width, size, whole, (Npp16u *) out, 6 * size.width,
               NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, chains->context) == NPP_SUCCESS;
  return chains->nppiCFAToRGB_8u_C1C3R_Ctx (in, size.width, size, whole, out, 3 * size.width,
                                            NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED,
                                            chains->context) == NPP_SUCCESS &&
         (bare->step != STEP_NPP_COLOUR || queue_colour (chains, out, size)) &&
         (bare->step != STEP_NPP_TENSOR || queue_tensor (chains, out, size));
}
