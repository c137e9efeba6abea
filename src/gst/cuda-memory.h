/* Buffers in CUDA memory. Without GStreamer's CUDA library, cuda-none.c stands in for cuda/. */
#pragma once

#include <gpugrab/gpugrab.h>
#include <gst/video/video.h>

#define GG_GST_CUDA_FEATURE "memory:CUDAMemory"

/* The frames of one size and format on one GPU. */
typedef struct GgGstCudaFrames GgGstCudaFrames;

gboolean gg_gst_cuda_is_built (void);

/* Whether GStreamer can use that GPU. */
gboolean gg_gst_cuda_is_usable (int gpu);

/* Gives that GPU's primary context to a neighbour that asks for a CUDA context. */
gboolean gg_gst_cuda_answer_query (GstElement *element, int gpu, GstQuery *query);

/* NULL if GStreamer cannot use that GPU. */
GgGstCudaFrames *gg_gst_cuda_frames_new (GstElement *element, int gpu, const GstVideoInfo *video);

/* Its buffers stay valid. */
void gg_gst_cuda_frames_free (GgGstCudaFrames *self);

/* The frame's own memory where `may_keep_frame` and its layout allow, or else a copy on the GPU. */
GstBuffer *gg_gst_cuda_frames_make_buffer (GgGstCudaFrames *self, GgFrame *frame,
                                           gboolean may_keep_frame, GError **error);
