/* The primary CUDA context, in which frames lie, as GStreamer knows it. */
#pragma once

#include "../cuda-memory.h"

#include <gst/cuda/gstcuda.h>

/* Returns: (transfer full) (nullable): NULL without a driver or that GPU. */
GstCudaContext *gg_gst_cuda_get_context (GstElement *element, int gpu);
