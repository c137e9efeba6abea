/* What the tests' stages do to each byte, as C and as CUDA. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
  WORK_INVERT,
  WORK_TALLY,
  WORK_TOP,
  WORK_FAIL,
  WORK_HANG,
  WORK_FAULT,
} Work;

#ifdef __cplusplus
extern "C" {
#endif

/* `result` and `total` are for WORK_TALLY. Returns a cudaError_t. */
int launch_work (Work work, const uint8_t *input, uint8_t *output, size_t size, uint32_t *result,
                 uint32_t *total, void *cuda_stream);

#ifdef __cplusplus
}
#endif
