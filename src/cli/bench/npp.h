/* NPP's way of doing what the kernel rows do. */
#pragma once

#include "cli/bench/bare.h"

#include <cuda_runtime_api.h>

typedef struct Chains Chains;

/* Fails with GG_ERROR_UNSUPPORTED where there is no NPP. Free it with g_free(). */
Chains *load_npp (cudaStream_t stream, GError **error);

/* `out` has room for 6 bytes a pixel. FALSE if NPP refused a call. */
gboolean queue_npp (const Chains *chains, const Bare *bare, const guint8 *in, guint8 *out);
