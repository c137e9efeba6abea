/* From frames to buffers in CUDA memory.
 *
 * Elements let go of a buffer while their kernels still read it, on streams that they do not tell.
 * But all of GStreamer's streams are blocking ones, so the legacy stream waits for them: memory is
 * used again only behind that stream. */
#include "context.h"

/* What CUDA's textures need, which also serves the encoders. */
#define PITCH_ALIGNMENT 32

struct GgGstCudaFrames {
  GstCudaContext *context;
  GstVideoInfo video;
  GstCudaPoolAllocator *copies; /* grows to what downstream holds */
};

/* NV12's chroma rows follow its luma rows. */
static gsize
count_rows (const GstVideoInfo *video)
{
  gsize height = (gsize) video->height;
  return height + (GST_VIDEO_INFO_N_PLANES (video) > 1 ? (height + 1) / 2 : 0);
}

GgGstCudaFrames *
gg_gst_cuda_frames_new (GstElement *element, int gpu, const GstVideoInfo *video)
{
  GstCudaContext *context = gg_gst_cuda_get_context (element, gpu);
  GstVideoInfo rows;

  if (context == NULL)
    return NULL;
  /* GStreamer allocates no grey formats, so a copy lies in RGBA rows that are long enough. */
  gst_video_info_set_format (&rows, GST_VIDEO_FORMAT_RGBA, (guint) (video->stride[0] + 3) / 4,
                             (guint) count_rows (video));
  GgGstCudaFrames *self = g_new (GgGstCudaFrames, 1);
  *self = (GgGstCudaFrames){context, *video, gst_cuda_pool_allocator_new (context, NULL, &rows)};
  gst_cuda_allocator_set_active (GST_CUDA_ALLOCATOR (self->copies), TRUE);
  return self;
}

void
gg_gst_cuda_frames_free (GgGstCudaFrames *self)
{
  gst_cuda_allocator_set_active (GST_CUDA_ALLOCATOR (self->copies), FALSE);
  gst_object_unref (self->copies);
  gst_object_unref (self->context);
  g_free (self);
}

/* Takes `owner`. */
static GstBuffer *
wrap (GgGstCudaFrames *self, CUdeviceptr data, gsize pitch, gpointer owner, GDestroyNotify release)
{
  GstBuffer *buffer = gst_buffer_new ();
  GstVideoInfo video = self->video;

  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (&video); plane++) {
    video.stride[plane] = (gint) pitch;
    video.offset[plane] = plane * pitch * (gsize) video.height;
  }
  video.size = pitch * count_rows (&video);
  gst_buffer_append_memory (buffer, gst_cuda_allocator_alloc_wrapped (
                                        NULL, self->context, NULL, &video, data, owner, release));
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (&video),
                                  (guint) video.width, (guint) video.height,
                                  GST_VIDEO_INFO_N_PLANES (&video), video.offset, video.stride);
  return buffer;
}

static gboolean
suits_textures (GgGstCudaFrames *self, CUdeviceptr data, gsize pitch)
{
  gsize alignment = (gsize) MAX (gst_cuda_context_get_texture_alignment (self->context), 1);
  gsize chroma_offset = (GST_VIDEO_INFO_N_PLANES (&self->video) - 1) * pitch * self->video.height;

  return pitch % PITCH_ALIGNMENT == 0 && data % alignment == 0 && chroma_offset % alignment == 0;
}

static CUresult
run_copy (GgGstCudaFrames *self, const CUDA_MEMCPY2D *rows)
{
  if (!gst_cuda_context_push (self->context))
    return CUDA_ERROR_INVALID_CONTEXT;
  CUresult result = CuMemcpy2DAsync (rows, CU_STREAM_LEGACY);
  if (result == CUDA_SUCCESS)
    result = CuStreamSynchronize (CU_STREAM_LEGACY);
  gst_cuda_context_pop (NULL);
  return result;
}

static GstBuffer *
copy (GgGstCudaFrames *self, CUdeviceptr data, gsize pitch, GError **error)
{
  g_autoptr (GstMemory) memory = NULL;
  const char *cause = "unknown error";
  GstMapInfo map;

  if (gst_cuda_pool_allocator_acquire_memory (self->copies, &memory) != GST_FLOW_OK ||
      !gst_memory_map (memory, &map, GST_MAP_WRITE | GST_MAP_CUDA)) {
    g_set_error (error, GG_ERROR, GG_ERROR_GPU,
                 "The GPU has no memory for another buffer; let the queues hold fewer");
    return NULL;
  }
  CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcDevice = data,
                        .srcPitch = pitch,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = (CUdeviceptr) map.data,
                        .dstPitch = (gsize) GST_CUDA_MEMORY_CAST (memory)->info.stride[0],
                        .WidthInBytes = pitch,
                        .Height = count_rows (&self->video)};
  CUresult result = run_copy (self, &rows);
  gst_memory_unmap (memory, &map);
  if (result != CUDA_SUCCESS) {
    CuGetErrorString (result, &cause);
    g_set_error (error, GG_ERROR, GG_ERROR_GPU, "Cannot copy a frame on the GPU: %s", cause);
    return NULL;
  }
  return wrap (self, rows.dstDevice, rows.dstPitch, g_steal_pointer (&memory),
               (GDestroyNotify) gst_mini_object_unref);
}

GstBuffer *
gg_gst_cuda_frames_make_buffer (GgGstCudaFrames *self, GgFrame *frame, gboolean may_keep_frame,
                                GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  CUdeviceptr data = (CUdeviceptr) gg_image_get_device_data (image);
  gsize pitch = gg_image_get_stride_bytes (image);

  if (!may_keep_frame || !suits_textures (self, data, pitch))
    return copy (self, data, pitch, error);
  if (!gg_frame_add_cuda_stream (frame, CU_STREAM_LEGACY, error))
    return NULL;
  return wrap (self, data, pitch, gg_frame_ref (frame), (GDestroyNotify) gg_frame_unref);
}
