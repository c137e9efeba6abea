/* Takes the place of cuda.c where there is no CUDA toolkit. */
#include "backend/backend.h"

#include "backend/survey.h"
#include "base/error.h"

GgDevice *
gg_cuda_open (int index G_GNUC_UNUSED, GError **error)
{
  gg_set_error (error, GG_ERROR_NO_GPU,
                "No GPU: this gpugrab was built without CUDA; install the CUDA toolkit and build "
                "again, or use the cpu backend");
  return NULL;
}

void
gg_trace_begin (const char *name G_GNUC_UNUSED)
{
}

void
gg_trace_end (void)
{
}

GgCudaVersions
gg_cuda_get_versions (void)
{
  return (GgCudaVersions){0, 0};
}

GgGpuFacts
gg_cuda_survey (int index G_GNUC_UNUSED)
{
  return (GgGpuFacts){0};
}
