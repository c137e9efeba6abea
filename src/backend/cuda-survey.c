#include "backend/survey.h"

#include <cuda_runtime_api.h>

GgCudaVersions
gg_cuda_get_versions (void)
{
  GgCudaVersions versions = {0, CUDART_VERSION};

  cudaDriverGetVersion (&versions.driver);
  return versions;
}

GgGpuFacts
gg_cuda_survey (int index)
{
  struct cudaDeviceProp properties = {0};

  cudaGetDeviceProperties (&properties, index);
  GgGpuFacts facts = {properties.major, properties.minor, properties.totalGlobalMem, FALSE, ""};
  cudaDeviceGetAttribute (&facts.has_watchdog, cudaDevAttrKernelExecTimeout, index);
  g_snprintf (facts.bus_id, sizeof facts.bus_id, "%04x:%02x:%02x.0", properties.pciDomainID,
              properties.pciBusID, properties.pciDeviceID);
  return facts;
}
