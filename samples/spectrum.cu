/* A stage with state, scratch space and a result: the mean power spectrum of the rows, by cuFFT. */
#include "sample.h"

#include <cufft.h>

struct Spectrum {
  cufftHandle plan;
  guint n_bins, n_rows;
};

static __global__ void
average_power (const cufftComplex *bins, guint n_bins, guint n_rows, float *power)
{
  guint bin = blockIdx.x * blockDim.x + threadIdx.x;

  for (guint row = 0; bin < n_bins && row < n_rows; row++) {
    cufftComplex value = bins[row * n_bins + bin];
    power[bin] += (value.x * value.x + value.y * value.y) / n_rows;
  }
}

static gboolean
check_fft (cufftResult status, GError **error)
{
  if (status != CUFFT_SUCCESS)
    g_set_error (error, GG_ERROR, GG_ERROR_GPU, "cuFFT gave status %d", status);
  return status == CUFFT_SUCCESS;
}

static gboolean
run (GgStage *stage, GgImage *input, GgImage *, gpointer cuda_stream, gpointer state,
     GError **error)
{
  auto spectrum = (Spectrum *) state;
  auto bins = (cufftComplex *) gg_stage_get_scratch (stage);
  auto stream = (cudaStream_t) cuda_stream;

  if (!check_fft (cufftSetStream (spectrum->plan, stream), error) ||
      !check_fft (
          cufftExecR2C (spectrum->plan, (cufftReal *) gg_image_get_device_data (input), bins),
          error))
    return FALSE;
  average_power<<<spectrum->n_bins / 64 + 1, 64, 0, stream>>> (
      bins, spectrum->n_bins, gg_image_get_height (input), (float *) gg_stage_get_result (stage));
  return cudaGetLastError () == cudaSuccess;
}

static void
destroy (gpointer state)
{
  cufftDestroy (((Spectrum *) state)->plan);
  delete (Spectrum *) state;
}

static gboolean
set_up (GgStage *stage, GgImage *input, gpointer, GError **error)
{
  guint width = gg_image_get_width (input);
  Spectrum spectrum = {0, width / 2 + 1, gg_image_get_height (input)};

  if (gg_stage_get_backend (stage) != GG_BACKEND_CUDA ||
      gg_image_get_output (input) != GG_OUTPUT_MONO32F) {
    g_set_error_literal (error, GG_ERROR, GG_ERROR_INVALID, "It needs a GPU and output=mono32f");
    return FALSE;
  }
  if (!check_fft (cufftPlan1d (&spectrum.plan, width, CUFFT_R2C, spectrum.n_rows), error))
    return FALSE;
  gg_stage_declare_scratch_bytes (stage, sizeof (cufftComplex) * spectrum.n_bins * spectrum.n_rows);
  gg_stage_declare_result_bytes (stage, sizeof (float) * spectrum.n_bins);
  gg_stage_set_function (stage, run, new Spectrum (spectrum), destroy);
  return TRUE;
}

/* A wave with 37 periods to a row has its power in bin 37: its amplitude times half a row, squared.
 */
int
main ()
{
  static guint8 pixels[256][1024];

  for (int y = 0; y < 256; y++)
    for (int x = 0; x < 1024; x++)
      pixels[y][x] = (guint8) lround (128 + 102 * sin (2 * G_PI * 37 * x / 1024 + y));

  check (gg_stage_register ("spectrum", set_up, NULL, NULL, &error));
  GgFrame *frame =
      process_mono8 (*pixels, 1024, 256, "output=mono32f stage=spectrum", GG_BACKEND_CUDA);
  auto power = (const float *) gg_image_get_stage_result (gg_frame_get_image (frame, NULL),
                                                          "spectrum", NULL);
  g_print ("Power in bins 36 to 38: %.2f %.2f %.2f\n", power[36], power[37], power[38]);
  check (fabs (power[37] / pow (0.4 * 512, 2) - 1) < 0.01 && power[36] + power[38] < 1);
  gg_frame_unref (frame);
  /* cuFFT must not be unloaded while the plan is being destroyed. */
  gg_wait_for_cleanup ();
  return 0;
}
