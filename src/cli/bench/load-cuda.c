/* An application that keeps the GPU full. cuBLAS is loaded only if it is there. */
#include "cli/bench/bare.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#define SIDE 4096
#define MATRIX_FLOATS ((gsize) SIDE * SIDE)
#define N_QUEUED 32

struct Load {
  int (*create) (gpointer *handle);
  int (*destroy) (gpointer handle);
  int (*multiply) (gpointer handle, int transposes_a, int transposes_b, int m, int n, int k,
                   const float *alpha, const float *a, int lda, const float *b, int ldb,
                   const float *beta, float *c, int ldc);
  gpointer handle;
  float *matrices;
  GThread *thread;
  gint is_stopping; /* atomic */
};

static gboolean
multiply (const Load *load)
{
  const float one = 1, zero = 0;
  int status = 0;

  for (int i = 0; i < N_QUEUED && status == 0; i++)
    status = load->multiply (load->handle, 0, 0, SIDE, SIDE, SIDE, &one, load->matrices, SIDE,
                             load->matrices, SIDE, &zero, load->matrices + MATRIX_FLOATS, SIDE);
  return status == 0 && cudaStreamSynchronize (NULL) == cudaSuccess;
}

static gpointer
keep_busy (gpointer data)
{
  Load *load = data;

  cudaSetDevice ((int) bench_setup.gpu);
  while (!g_atomic_int_get (&load->is_stopping) && multiply (load))
    ;
  return NULL;
}

Load *
start_load (GError **error)
{
  g_autofree char *file = g_strdup_printf ("libcublas.so.%d", CUDART_VERSION / 1000);
  g_autofree Load *load = g_new0 (Load, 1);

  if (cudaSetDevice ((int) bench_setup.gpu) != cudaSuccess) {
    gg_set_error (error, GG_ERROR_NO_GPU, "No GPU");
    return NULL;
  }
  gpointer library = dlopen (file, RTLD_NOW);
  if (library == NULL) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "No cuBLAS: %s", dlerror ());
    return NULL;
  }
  *(gpointer *) &load->create = dlsym (library, "cublasCreate_v2");
  *(gpointer *) &load->destroy = dlsym (library, "cublasDestroy_v2");
  *(gpointer *) &load->multiply = dlsym (library, "cublasSgemm_v2");
  if (cudaMalloc ((void **) &load->matrices, 2 * MATRIX_FLOATS * sizeof (float)) != cudaSuccess ||
      load->create (&load->handle) != 0 || !multiply (load)) {
    gg_set_error (error, GG_ERROR_GPU, "cuBLAS cannot multiply");
    cudaFree (load->matrices);
    return NULL;
  }
  load->thread = g_thread_new ("load", keep_busy, load);
  return g_steal_pointer (&load);
}

void
stop_load (Load *load)
{
  g_atomic_int_set (&load->is_stopping, TRUE);
  g_thread_join (load->thread);
  load->destroy (load->handle);
  cudaFree (load->matrices);
  g_free (load);
}
