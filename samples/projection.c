/* A stage with an output of its own: it projects each row onto a few basis vectors, by cuBLAS. */
#include "sample.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <math.h>

#define WIDTH 512
#define HEIGHT 100
#define N_VECTORS 4

typedef struct {
  cublasHandle_t cublas;
  float *basis;
} Projection;

static gboolean
run (GgStage *stage G_GNUC_UNUSED, GgImage *input, GgImage *output, gpointer cuda_stream,
     gpointer state, GError **failure)
{
  const Projection *projection = state;
  const float one = 1, zero = 0;
  cublasStatus_t status = cublasSetStream (projection->cublas, cuda_stream);

  /* To cuBLAS, which stores columns, each image is its own transpose. */
  if (status == CUBLAS_STATUS_SUCCESS)
    status = cublasSgemm (projection->cublas, CUBLAS_OP_T, CUBLAS_OP_N, N_VECTORS,
                          (int) gg_image_get_height (input), WIDTH, &one, projection->basis, WIDTH,
                          gg_image_get_device_data (input), WIDTH, &zero,
                          gg_image_get_device_data (output), N_VECTORS);
  if (status != CUBLAS_STATUS_SUCCESS)
    g_set_error_literal (failure, GG_ERROR, GG_ERROR_GPU, cublasGetStatusString (status));
  return status == CUBLAS_STATUS_SUCCESS;
}

static void
destroy (gpointer state)
{
  Projection *projection = state;

  cublasDestroy (projection->cublas);
  cudaFree (projection->basis);
  g_free (projection);
}

static gboolean
set_up (GgStage *stage, GgImage *input, gpointer basis, GError **failure)
{
  Projection *projection = g_new0 (Projection, 1);
  gsize size = sizeof (float[N_VECTORS][WIDTH]);

  gg_stage_set_function (stage, run, projection, destroy);
  gg_stage_declare_output (stage, GG_OUTPUT_MONO32F, N_VECTORS, gg_image_get_height (input), 0);
  if (gg_image_get_output (input) == GG_OUTPUT_MONO32F && gg_image_get_width (input) == WIDTH &&
      cublasCreate (&projection->cublas) == CUBLAS_STATUS_SUCCESS &&
      cudaMalloc ((void **) &projection->basis, size) == cudaSuccess &&
      cudaMemcpy (projection->basis, basis, size, cudaMemcpyHostToDevice) == cudaSuccess &&
      cudaStreamSynchronize (NULL) == cudaSuccess)
    return TRUE;
  g_set_error (failure, GG_ERROR, GG_ERROR_INVALID, "It needs cuBLAS, and mono32f rows of %d",
               WIDTH);
  return FALSE;
}

int
main (void)
{
  static guint8 pixels[HEIGHT][WIDTH];
  static float basis[N_VECTORS][WIDTH], result[HEIGHT][N_VECTORS];

  for (int x = 0; x < WIDTH; x++) {
    for (int y = 0; y < HEIGHT; y++)
      pixels[y][x] = (guint8) g_random_int ();
    for (int k = 0; k < N_VECTORS; k++)
      basis[k][x] = (float) cos (G_PI * k * (x + 0.5) / WIDTH);
  }

  check (gg_stage_register ("project", set_up, basis, NULL, &error));
  GgFrame *frame =
      process_mono8 (*pixels, WIDTH, HEIGHT, "output=mono32f stage=project", GG_BACKEND_CUDA);
  check (gg_image_download (gg_frame_get_image (frame, NULL), result, sizeof result, 0, &error));
  gg_frame_unref (frame);
  /* cuBLAS must not be unloaded while its handle is being destroyed. */
  gg_wait_for_cleanup ();

  for (int i = 0; i < HEIGHT * N_VECTORS; i++) {
    int row = i / N_VECTORS, vector = i % N_VECTORS;
    double expected = 0;
    for (int x = 0; x < WIDTH; x++)
      expected += pixels[row][x] / 255.0 * basis[vector][x];
    check (fabs (result[row][vector] - expected) < 1e-2);
  }
  g_print ("All %d projections are right\n", HEIGHT * N_VECTORS);
  return 0;
}
