/* GgImage: what one pipeline made of one frame. It belongs to its frame.
 *
 * With tiles=, polar=stokes or polar=angles it is a stack of images that follow each other without
 * a gap: the components of the first tile, then of the next. Width, height, stride and channels are
 * those of one; data, size and downloads are of all. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Of an image or a batch as a tensor. */
#define GG_MAX_DIMENSIONS 6

/* The values of the pipeline key `output`. */
typedef enum {
  GG_OUTPUT_RAW = 0,     /* the payload as sent, in gg_frame_get_format() */
  GG_OUTPUT_SAMPLES = 1, /* unscaled 16-bit values, one or three to a pixel */
  GG_OUTPUT_MONO8 = 2,
  GG_OUTPUT_MONO16 = 3,
  GG_OUTPUT_MONO32F = 4,
  GG_OUTPUT_RGB8 = 5,
  GG_OUTPUT_BGR8 = 6,
  GG_OUTPUT_RGBA8 = 7,
  GG_OUTPUT_RGB16 = 8,
  GG_OUTPUT_NV12 = 9,    /* BT.709, limited range; the chroma rows follow the luma rows */
  GG_OUTPUT_CHW16F = 10, /* one plane after the other */
  GG_OUTPUT_CHW32F = 11,
} GgOutput;

/* Per channel, in input counts, after correction and before the white balance. */
typedef enum {
  GG_STATISTIC_MINIMUM = 0,
  GG_STATISTIC_MAXIMUM = 1,
  GG_STATISTIC_MEAN = 2,
  GG_STATISTIC_SATURATED = 3, /* how many samples arrived at full scale */
  GG_STATISTIC_FOCUS = 4,     /* mean squared gradient; higher is sharper */
  GG_STATISTIC_BALANCE = 5,   /* the gain from the means, or that balance=once has held */
} GgStatistic;

/* The pixels in device memory. On the CPU backend this is host memory. */
GG_API gpointer gg_image_get_device_data (GgImage *image);

/* Returns: (nullable): the pixels in page-locked host memory, laid out as on the device; NULL
 * unless the stream had gg_stream_set_host_copy(). */
GG_API gpointer gg_image_get_host_data (GgImage *image);

/* Copies the image into `size` bytes of the application's memory, with rows `stride_bytes` apart,
 * or as on the device if that is 0. It goes by DMA into memory that gg_source_register_memory() has
 * pinned, and otherwise by a plain copy. Blocks until it is there, while later frames go on. Fails
 * with GG_ERROR_INVALID if the image does not fit. The first plain copy takes 2 MiB of the pinning
 * budget, and can fail with GG_ERROR_LIMIT. */
GG_API gboolean gg_image_download (GgImage *image, gpointer data, gsize size, gsize stride_bytes,
                                   GError **error);

/* The same for `size` bytes from `offset` on, such as a few rows of a large image. */
GG_API gboolean gg_image_download_part (GgImage *image, gsize offset, gpointer data, gsize size,
                                        GError **error);

/* Writes it as the name's ending says: .png, .tif, .jpg, .bmp, .pgm, .ppm, .npy or .raw. JPEG and
 * BMP hold 8 bits, to which they are reduced unless the pipeline names an `output`. A stack's
 * images go below each other, and so do the planes of a stack of tensors. An existing file is
 * replaced only by a whole one. Blocks. Fails with GG_ERROR_INVALID if that kind of file cannot
 * hold the image, with GG_ERROR_IO, or as gg_image_download() does. */
GG_API gboolean gg_image_save (GgImage *image, const char *path, GError **error);

GG_API guint gg_image_get_width (GgImage *image);
GG_API guint gg_image_get_height (GgImage *image);

/* The distance between the starts of rows; 0 for raw rows that start inside a byte. */
GG_API gsize gg_image_get_stride_bytes (GgImage *image);

/* The size of the whole image, all planes included. */
GG_API gsize gg_image_get_size_bytes (GgImage *image);

GG_API GgOutput gg_image_get_output (GgImage *image);

/* Values per pixel, or planes of a tensor: 1, 3 or 4. It is 1 for raw output. */
GG_API guint gg_image_get_channel_count (GgImage *image);

/* Each is 1 for a pipeline that has no such thing. A short frame may have fewer tiles. */
GG_API guint gg_image_get_tile_count (GgImage *image);
GG_API guint gg_image_get_component_count (GgImage *image);

/* The image as a tensor without gaps: height, width, with channels last if there are several, or
 * first for the CHW outputs. Raw and nv12 are rows of bytes. Tiles are an axis in front. So are
 * components, after that, but in the CHW outputs they multiply the channels. Fills in up to
 * GG_MAX_DIMENSIONS numbers, and returns how many. */
GG_API guint gg_image_get_dimensions (GgImage *image, gsize *dimensions);

/* Whether blue comes first. */
GG_API gboolean gg_image_is_bgr (GgImage *image);

/* The pipeline that made the image, which tells on which side of a change a frame fell. */
GG_API GgPipeline *gg_image_get_pipeline (GgImage *image);

/* The part of the image that shows the picture: all of it, unless letterboxed. */
GG_API void gg_image_get_content (GgImage *image, guint *x, guint *y, guint *width, guint *height);

/* The crop= that would give that tile. Tiles are counted row by row. */
GG_API void gg_image_get_tile (GgImage *image, guint tile, guint *x, guint *y, guint *width,
                               guint *height);

/* How many rows of the frame before overlap= has put on top of this one. It is 0 for the first
 * frame and after one that was lost, whose images have only their own rows. */
GG_API guint gg_image_get_overlap_rows (GgImage *image);

/* The running number, from 0 at the stream's start, of the source's row at which the image or its
 * crop begins. A frame that was lost counts with the stream's frame height. */
GG_API gint64 gg_image_get_first_row (GgImage *image);

/* Takes a point of the image back through letterbox, resize, rotation, flip, crop, undistortion and
 * binning to the frame as the sensor sent it. Pixel centres are at whole numbers on both sides.
 * A stage's output of another size is taken to show the same view. Rows that overlap= has
 * joined lie above row 0. */
GG_API void gg_image_map_to_sensor (GgImage *image, double x, double y, double *sensor_x,
                                    double *sensor_y);

/* The same for `count` points, each an x and a y. `mapped` may be `points` itself. */
GG_API void gg_image_map_points_to_sensor (GgImage *image, const double *points, gsize count,
                                           double *mapped);

/* The same for boxes, each a left, top, right and bottom. As detectors give them, these are edges:
 * the whole image is 0, 0, width, height. A result encloses the box's outline, which a lens model
 * bends, and is not cut to the frame. */
GG_API void gg_image_map_boxes_to_sensor (GgImage *image, const double *boxes, gsize count,
                                          double *mapped);

/* As gg_image_map_to_sensor(), and on from the frame through the camera's region, binning,
 * decimation and reversal to the pixels of its whole sensor. */
GG_API void gg_image_locate_on_sensor (GgImage *image, double x, double y, double *sensor_x,
                                       double *sensor_y);

/* Those take places in the first tile, and these in any. */
GG_API void gg_image_map_tile_points_to_sensor (GgImage *image, guint tile, const double *points,
                                                gsize count, double *mapped);
GG_API void gg_image_map_tile_boxes_to_sensor (GgImage *image, guint tile, const double *boxes,
                                               gsize count, double *mapped);
GG_API void gg_image_locate_tile_on_sensor (GgImage *image, guint tile, double x, double y,
                                            double *sensor_x, double *sensor_y);

/* How many channels have statistics: 1 for mono input and 3 (red, green, blue) for colour; or 0
 * without `stats=on`, `region=` or an automatic control. */
GG_API guint gg_image_get_statistics_channel_count (GgImage *image);

GG_API double gg_image_get_statistic (GgImage *image, guint channel, GgStatistic statistic);

/* Counts in `n_bins` equal bins from 0 to the input's full scale. */
GG_API const guint32 *gg_image_get_histogram (GgImage *image, guint channel, guint *n_bins);

/* The input counts that became 0 and full scale, also where `window=auto` chose them. */
GG_API void gg_image_get_window (GgImage *image, double *low, double *high);

/* The pipeline's own stages, in order. A stage from a library is called by its symbol. */
GG_API guint gg_image_get_stage_count (GgImage *image);
GG_API const char *gg_image_get_stage_name (GgImage *image, guint index);

/* Returns: (nullable): the host's copy of the result of the last stage called `name`, and its size
 * in `bytes`, which may be NULL; NULL if there is no such stage, it was off, or it has no result.
 */
GG_API gconstpointer gg_image_get_stage_result (GgImage *image, const char *name, gsize *bytes);

/* That stage's time on the device; -1 if it did not run, or timing is off. */
GG_API gint64 gg_image_get_stage_duration_ns (GgImage *image, const char *name);

G_END_DECLS
