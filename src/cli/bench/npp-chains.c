/* Only NPP's time counts, so its constants are of the right kind but need not be a row's own. */
#include "cli/bench/npp.h"
#include "cli/bench/pipeline-files.h"

#include <dlfcn.h>
#include <npp.h>

#define TENSOR_SIDE 640
#define N_BINS 256

/* For what Mean and HistogramEven find, at the start of their memory. */
#define RESULT_BYTES 4096

#define FOR_EACH_FUNCTION(DO)                                                                      \
  DO ("icc", nppiCFAToRGB_8u_C1C3R_Ctx)                                                            \
  DO ("icc", nppiCFAToRGB_16u_C1C3R_Ctx)                                                           \
  DO ("icc", nppiCFAToRGBA_8u_C1AC4R_Ctx)                                                          \
  DO ("icc", nppiColorTwist32f_8u_C3IR_Ctx)                                                        \
  DO ("icc", nppiColorTwist32f_16u_C1R_Ctx)                                                        \
  DO ("icc", nppiGammaFwd_8u_C3IR_Ctx)                                                             \
  DO ("icc", nppiLUTPalette_8u_C3R_Ctx)                                                            \
  DO ("icc", nppiLUT_Trilinear_8u_AC4IR_Ctx)                                                       \
  DO ("icc", nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx)                                             \
  DO ("icc", nppiYUV422ToRGB_8u_C2C3R_Ctx)                                                         \
  DO ("idei", nppiConvert_16u8u_C1R_Ctx)                                                           \
  DO ("idei", nppiConvert_32f16f_C1R_Ctx)                                                          \
  DO ("idei", nppiCopy_8u_C1R_Ctx)                                                                 \
  DO ("idei", nppiCopy_8u_C3P3R_Ctx)                                                               \
  DO ("idei", nppiScale_8u32f_C1R_Ctx)                                                             \
  DO ("idei", nppiScale_16u8u_C1R_Ctx)                                                             \
  DO ("idei", nppiTranspose_8u_C1R_Ctx)                                                            \
  DO ("if", nppiFilterBilateralGaussBorder_8u_C1R_Ctx)                                             \
  DO ("if", nppiFilterSharpenBorder_8u_C3R_Ctx)                                                    \
  DO ("ig", nppiMirror_8u_C1R_Ctx)                                                                 \
  DO ("ig", nppiRemap_8u_C1R_Ctx)                                                                  \
  DO ("ig", nppiRemap_8u_C3R_Ctx)                                                                  \
  DO ("ig", nppiResize_8u_C1R_Ctx)                                                                 \
  DO ("ig", nppiResize_8u_C3R_Ctx)                                                                 \
  DO ("ig", nppiRotate_8u_C1R_Ctx)                                                                 \
  DO ("ist", nppiHistogramEven_8u_C1R_Ctx)                                                         \
  DO ("ist", nppiHistogramEvenGetBufferSize_8u_C1R_Ctx)                                            \
  DO ("ist", nppiMean_8u_C3R_Ctx)                                                                  \
  DO ("ist", nppiMeanGetBufferHostSize_8u_C3R_Ctx)

struct Npp {
  NppStreamContext context;
  guint8 *own[N_NPP_STEPS]; /* a step's table or scratch memory on the device, once it has run */
#define DECLARE(library, name) __typeof__ (name) *(name);
  FOR_EACH_FUNCTION (DECLARE)
};

/* Planes are stacked, as one image of a single channel. */
typedef struct {
  guint8 *data;
  NppiSize size;
  int pixel_bytes;
} Image;

/* One frame on its way through a chain. */
typedef struct {
  Npp *npp;
  Image image;
  guint8 *room;
} Pass;

#define CALL(name, ...) npp->nppi##name##_Ctx (__VA_ARGS__, npp->context)

/* The arguments for an image: its pixels and its step. */
#define PIXELS(image) (gpointer) (image).data, ((image).size.width * (image).pixel_bytes)
#define WHOLE(image) ((NppiRect){0, 0, (image).size.width, (image).size.height})

/* A library that lacks a function fails the load, and so every row that uses NPP says why. */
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

Npp *
load_npp (cudaStream_t stream, GError **error)
{
  struct cudaDeviceProp gpu = {0};

  cudaGetDeviceProperties (&gpu, (int) bench_setup.gpu);
  Npp npp = {.context = {.hStream = stream,
                         .nCudaDeviceId = (int) bench_setup.gpu,
                         .nMultiProcessorCount = gpu.multiProcessorCount,
                         .nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor,
                         .nMaxThreadsPerBlock = gpu.maxThreadsPerBlock,
                         .nSharedMemPerBlock = gpu.sharedMemPerBlock,
                         .nCudaDevAttrComputeCapabilityMajor = gpu.major,
                         .nCudaDevAttrComputeCapabilityMinor = gpu.minor,
                         .nStreamFlags = cudaStreamNonBlocking}};
#define LOAD(library, name) *(gpointer *) &npp.name = find (library, #name, error);
  FOR_EACH_FUNCTION (LOAD)
  return *error == NULL ? g_memdup2 (&npp, sizeof npp) : NULL;
}

void
free_npp (Npp *npp)
{
  for (gsize i = 0; i < G_N_ELEMENTS (npp->own); i++)
    cudaFree (npp->own[i]);
  g_free (npp);
}

static gsize
count_pixels (NppiSize size)
{
  return (gsize) size.width * (gsize) size.height;
}

/* Makes what the step needs beside its images, if anything. */
static gboolean
prepare_step (Npp *npp, NppStep step, NppiSize size, GError **error)
{
  g_autofree gpointer contents = NULL;
  size_t bytes = 0;
  NppStatus status = NPP_SUCCESS;

  if (step == REMAP) {
    contents = g_malloc (bytes = 2 * count_pixels (size) * sizeof (float));
    fill_smooth_table ((guint) size.width, (guint) size.height, contents,
                       (float *) contents + count_pixels (size), 1);
  } else if (step == PALETTE || step == TRILINEAR) {
    contents = g_malloc (bytes = sizeof (Npp32u) * CUBE_SIDE * CUBE_SIDE * CUBE_SIDE);
    fill_randomly (contents, bytes);
  } else if (step == MEAN || step == HISTOGRAM) {
    status = step == MEAN ? CALL (MeanGetBufferHostSize_8u_C3R, size, &bytes)
                          : CALL (HistogramEvenGetBufferSize_8u_C1R, size, N_BINS + 1, &bytes);
    bytes += RESULT_BYTES;
  }
  if (status != NPP_SUCCESS)
    return gg_fail (error, GG_ERROR_GPU, "NPP refused to size %s, with status %d",
                    get_step_name (step), status);
  return bytes == 0 || (check_cuda (cudaMalloc ((void **) &npp->own[step], bytes), error) &&
                        (contents == NULL || check_cuda (cudaMemcpy (npp->own[step], contents,
                                                                     bytes, cudaMemcpyHostToDevice),
                                                         error)) &&
                        check_cuda (cudaDeviceSynchronize (), error));
}

/* The image that the step writes, and the next one reads. */
static Image
add_image (Pass *pass, NppiSize size, int pixel_bytes)
{
  pass->image = (Image){pass->room, size, pixel_bytes};
  pass->room += gg_round_up (count_pixels (size) * (gsize) pixel_bytes, 512);
  return pass->image;
}

/* A letterbox's bars never change, so NPP is spared filling them. */
static NppStatus
resize (Pass *pass, NppiSize size, gboolean keeps_shape)
{
  const Npp *npp = pass->npp;
  Image in = pass->image, out = add_image (pass, size, in.pixel_bytes);

  if (keeps_shape) {
    out.size.height = (in.size.height * size.width + in.size.width / 2) / in.size.width;
    out.data += (gsize) ((size.height - out.size.height) / 2 * size.width) * (gsize) in.pixel_bytes;
  }
  return (in.pixel_bytes == 1 ? npp->nppiResize_8u_C1R_Ctx : npp->nppiResize_8u_C3R_Ctx) (
      PIXELS (in), in.size, WHOLE (in), PIXELS (out), out.size, WHOLE (out), NPPI_INTER_SUPER,
      npp->context);
}

static NppStatus
remap (Pass *pass)
{
  const Npp *npp = pass->npp;
  Image in = pass->image, out = add_image (pass, in.size, in.pixel_bytes);
  const float *xs = (const float *) npp->own[REMAP], *ys = xs + count_pixels (in.size);
  int map_step = in.size.width * (int) sizeof (float);

  return (in.pixel_bytes == 1 ? npp->nppiRemap_8u_C1R_Ctx : npp->nppiRemap_8u_C3R_Ctx) (
      in.data, in.size, in.size.width * in.pixel_bytes, WHOLE (in), xs, map_step, ys, map_step,
      PIXELS (out), out.size, NPPI_INTER_LINEAR, npp->context);
}

/* The conversion saturates. */
static NppStatus
apply_window (Pass *pass)
{
  static const Npp32f twist[3][4] = {{255.f / 2900, 0, 0, -100 * 255.f / 2900}};
  const Npp *npp = pass->npp;
  Image in = pass->image, scaled = add_image (pass, in.size, 2), out = add_image (pass, in.size, 1);
  NppStatus status = CALL (ColorTwist32f_16u_C1R, PIXELS (in), PIXELS (scaled), in.size, twist);

  return status < 0 ? status : CALL (Convert_16u8u_C1R, PIXELS (scaled), PIXELS (out), in.size);
}

static NppStatus
look_up_trilinearly (Pass *pass)
{
  const Npp *npp = pass->npp;
  static Npp8u levels[CUBE_SIDE];

  for (int i = 0; i < CUBE_SIDE; i++)
    levels[i] = (Npp8u) (i * G_MAXUINT8 / (CUBE_SIDE - 1));
  return CALL (LUT_Trilinear_8u_AC4IR, PIXELS (pass->image), pass->image.size,
               (Npp32u *) npp->own[TRILINEAR], (Npp8u *[]){levels, levels, levels},
               (int[]){CUBE_SIDE, CUBE_SIDE, CUBE_SIDE});
}

static NppStatus
split_planes (Pass *pass)
{
  const Npp *npp = pass->npp;
  Image in = pass->image, out = add_image (pass, (NppiSize){in.size.width, 3 * in.size.height}, 1);
  gsize area = count_pixels (in.size);

  return CALL (Copy_8u_C3P3R, PIXELS (in),
               (Npp8u *[]){out.data, out.data + area, out.data + 2 * area}, in.size.width, in.size);
}

/* Three planes of a tensor, from as many or from one. */
static NppStatus
normalise (Pass *pass)
{
  static const float means[] = {0.485f, 0.456f, 0.406f}, stds[] = {0.229f, 0.224f, 0.225f};
  const Npp *npp = pass->npp;
  const NppiSize plane = {TENSOR_SIDE, TENSOR_SIDE};
  Image in = pass->image, out = add_image (pass, (NppiSize){TENSOR_SIDE, 3 * TENSOR_SIDE}, 4);
  NppStatus status = NPP_SUCCESS;

  for (int i = 0; i < 3 && status >= 0; i++) {
    status = CALL (Scale_8u32f_C1R, PIXELS (in), PIXELS (out), plane, -means[i] / stds[i],
                   (1 - means[i]) / stds[i]);
    in.data += in.size.height > TENSOR_SIDE ? count_pixels (plane) : 0;
    out.data += count_pixels (plane) * sizeof (float);
  }
  return status;
}

static NppStatus
convert_to_nv12 (Pass *pass)
{
  static const Npp32f bt709[3][4] = {{0.1826f, 0.6142f, 0.0620f, 16},
                                     {-0.1006f, -0.3386f, 0.4392f, 128},
                                     {0.4392f, -0.3989f, -0.0403f, 128}};
  const Npp *npp = pass->npp;
  Image in = pass->image, luma = add_image (pass, in.size, 1),
        chroma = add_image (pass, (NppiSize){in.size.width / 2, in.size.height / 2}, 2);

  return CALL (RGBToNV12_8u_ColorTwist32f_C3P2R, PIXELS (in), (Npp8u *[]){luma.data, chroma.data},
               (int[]){in.size.width, in.size.width}, in.size, bt709);
}

static NppStatus
queue_step (Pass *pass, NppStep step)
{
  static const Npp32f matrix[3][4] = {
      {1.6f, -0.4f, -0.2f}, {-0.3f, 1.5f, -0.2f}, {-0.1f, -0.5f, 1.6f}};
  const Npp *npp = pass->npp;
  const Image in = pass->image;
  const NppiSize size = in.size, turned = {size.height, size.width};
  const NppiPoint corner = {0, 0};
  guint8 *own = npp->own[step];
  Image out;

  switch (step) {
  case COPY:
    out = add_image (pass, size, 1);
    return CALL (Copy_8u_C1R, PIXELS (in), PIXELS (out), size);
  case NARROW:
    out = add_image (pass, size, 1);
    return CALL (Scale_16u8u_C1R, PIXELS (in), PIXELS (out), size, NPP_ALG_HINT_NONE);
  case WINDOW:
    return apply_window (pass);
  case DEMOSAIC:
    out = add_image (pass, size, 3 * in.pixel_bytes);
    return in.pixel_bytes == 1 ? CALL (CFAToRGB_8u_C1C3R, PIXELS (in), size, WHOLE (in),
                                       PIXELS (out), NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED)
                               : CALL (CFAToRGB_16u_C1C3R, PIXELS (in), size, WHOLE (in),
                                       PIXELS (out), NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED);
  case DEMOSAIC_RGBA:
    out = add_image (pass, size, 4);
    return CALL (CFAToRGBA_8u_C1AC4R, PIXELS (in), size, WHOLE (in), PIXELS (out), NPPI_BAYER_RGGB,
                 NPPI_INTER_UNDEFINED, G_MAXUINT8);
  case FROM_YUV:
    out = add_image (pass, size, 3);
    return CALL (YUV422ToRGB_8u_C2C3R, PIXELS (in), PIXELS (out), size);
  case MEAN: /* The twist takes its gains from the host, so they are those of an earlier frame. */
    return CALL (Mean_8u_C3R, PIXELS (in), size, own + RESULT_BYTES, (Npp64f *) own);
  case HISTOGRAM: /* At 8 bits it gives every statistic but the focus. */
    return CALL (HistogramEven_8u_C1R, PIXELS (in), size, (Npp32s *) own, N_BINS + 1, 0, N_BINS,
                 own + RESULT_BYTES);
  case TWIST:
    return CALL (ColorTwist32f_8u_C3IR, PIXELS (in), size, matrix);
  case GAMMA:
    return CALL (GammaFwd_8u_C3IR, PIXELS (in), size);
  case PALETTE:
    out = add_image (pass, size, 3);
    return CALL (LUTPalette_8u_C3R, PIXELS (in), PIXELS (out), size,
                 (const Npp8u *[]){own, own + N_BINS, own + (gsize) 2 * N_BINS}, 8);
  case TRILINEAR:
    return look_up_trilinearly (pass);
  case BILATERAL: /* Of 5x5 samples two pixels apart, which are those of one colour. */
    out = add_image (pass, size, 1);
    return CALL (FilterBilateralGaussBorder_8u_C1R, PIXELS (in), size, corner, PIXELS (out), size,
                 4, 2, 64, 16, NPP_BORDER_REPLICATE);
  case SHARPEN:
    out = add_image (pass, size, 3);
    return CALL (FilterSharpenBorder_8u_C3R, PIXELS (in), size, corner, PIXELS (out), size,
                 NPP_BORDER_REPLICATE);
  case MIRROR:
    out = add_image (pass, size, 1);
    return CALL (Mirror_8u_C1R, PIXELS (in), PIXELS (out), size, NPP_VERTICAL_AXIS);
  case TRANSPOSE:
    out = add_image (pass, turned, 1);
    return CALL (Transpose_8u_C1R, PIXELS (in), PIXELS (out), size);
  case ROTATE: /* About the corner, and then shifted back into view. */
    out = add_image (pass, turned, 1);
    return CALL (Rotate_8u_C1R, in.data, size, size.width, WHOLE (in), PIXELS (out), WHOLE (out),
                 -90, size.height - 1, 0, NPPI_INTER_NN);
  case REMAP:
    return remap (pass);
  case PREVIEW:
    return resize (pass, (NppiSize){1248, 1080}, FALSE);
  case STRETCH:
  case LETTERBOX:
    return resize (pass, (NppiSize){TENSOR_SIDE, TENSOR_SIDE}, step == LETTERBOX);
  case PLANES:
    return split_planes (pass);
  case FLOATS:
    out = add_image (pass, size, 4);
    return CALL (Scale_8u32f_C1R, PIXELS (in), PIXELS (out), size, 0, 1);
  case NORMALISE:
    return normalise (pass);
  case HALVES:
    out = add_image (pass, size, 2);
    return CALL (Convert_32f16f_C1R, PIXELS (in), PIXELS (out), size, NPP_RND_NEAR);
  case TO_NV12:
    return convert_to_nv12 (pass);
  default:
    g_assert_not_reached ();
  }
}

gboolean
queue_npp (Npp *npp, const Work *work, const NppStep *chain, guint8 *in, guint8 *room,
           GError **error)
{
  NppiSize size = {(int) work->width, (int) work->height};
  Pass pass = {npp, {in, size, (int) (count_npp_input_bytes (work) / count_pixels (size))}, room};

  for (; !ends_chain (*chain); chain++) {
    if (npp->own[*chain] == NULL && !prepare_step (npp, *chain, pass.image.size, error))
      return FALSE;

    /* The other warnings mean that the work was not all done. */
    NppStatus status = queue_step (&pass, *chain);
    if (status != NPP_SUCCESS && status != NPP_MISALIGNED_DST_ROI_WARNING)
      return gg_fail (error, GG_ERROR_GPU, "NPP refused %s, with status %d", get_step_name (*chain),
                      status);
    g_assert (pass.room <= room + count_npp_room_bytes (work));
  }
  return TRUE;
}
