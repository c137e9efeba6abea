/* A stage with a kernel of its own: it counts the pixels that stand out from their row's
 * neighbours. As a library:  gpugrab grab sim --pipeline 'output=mono8
 * stage=./libdefects.so:count_defects' --json count-defects.c uses it from a program. */
#include <gpugrab/gpugrab.h>

static __host__ __device__ bool
is_defect (const guint8 *row, guint x)
{
  return abs (2 * row[x] - row[x - 1] - row[x + 1]) > 200;
}

static __global__ void
count (const guint8 *pixels, gsize pitch, guint width, guint32 *total)
{
  guint x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (x + 1 < width && is_defect (pixels + blockIdx.y * pitch, x))
    atomicAdd (total, 1);
}

static gboolean
run (GgStage *stage, GgImage *input, GgImage *, gpointer cuda_stream, gpointer, GError **error)
{
  auto pixels = (const guint8 *) gg_image_get_device_data (input);
  auto total = (guint32 *) gg_stage_get_result (stage);
  guint width = gg_image_get_width (input), height = gg_image_get_height (input);
  gsize pitch = gg_image_get_stride_bytes (input);

  if (gg_stage_get_backend (stage) == GG_BACKEND_CPU) {
    for (guint y = 0; y < height; y++)
      for (guint x = 1; x + 1 < width; x++)
        *total += is_defect (pixels + y * pitch, x);
    return TRUE;
  }

  count<<<dim3 (width / 256 + 1, height), 256, 0, (cudaStream_t) cuda_stream>>> (pixels, pitch,
                                                                                 width, total);
  cudaError_t status = cudaGetLastError ();
  if (status != cudaSuccess)
    g_set_error_literal (error, GG_ERROR, GG_ERROR_GPU, cudaGetErrorString (status));
  return status == cudaSuccess;
}

extern "C" gboolean
count_defects (GgStage *stage, GgImage *input, gpointer, GError **error)
{
  if (gg_image_get_output (input) != GG_OUTPUT_MONO8) {
    g_set_error_literal (error, GG_ERROR, GG_ERROR_INVALID, "It needs output=mono8");
    return FALSE;
  }
  gg_stage_declare_result_bytes (stage, sizeof (guint32));
  gg_stage_set_function (stage, run, NULL, NULL);
  return TRUE;
}
