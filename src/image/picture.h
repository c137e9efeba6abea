/* GgPicture: an image in host memory, as a file holds it. */
#pragma once

#include <glib.h>

typedef enum {
  GG_SAMPLE_U8,
  GG_SAMPLE_U16,
  GG_SAMPLE_F16,
  GG_SAMPLE_F32,
} GgSampleType;

/* Samples are tightly packed, in the host's byte order. */
typedef struct {
  guint width, height, n_channels;
  GgSampleType type;
  gboolean is_planar;
  gboolean is_bgr;
  gboolean is_bytes; /* packed in a way that no image file has, such as NV12 */
  guint full_scale;  /* of integer samples that were read from a file */
  gpointer data;
  gboolean has_counts; /* floats that the file had as integers */
  gboolean was_turned; /* or mirrored, as the file asked */
} GgPicture;

/* Checks the size before it allocates. */
GgPicture *gg_picture_new (guint64 width, guint64 height, guint64 n_channels, GgSampleType type,
                           GError **error);
void gg_picture_free (GgPicture *picture);

gsize gg_sample_type_get_bytes (GgSampleType type);
gsize gg_picture_count_samples (const GgPicture *picture);
gsize gg_picture_get_row_bytes (const GgPicture *picture);
gsize gg_picture_get_bytes (const GgPicture *picture);

/* The `index`th sample in memory order, unscaled. */
float gg_picture_get_sample (const GgPicture *picture, gsize index);

/* Replaces `*picture` by its first channel alone, if `drops_alpha`, and as TIFF's `orientation`
 * says that it is to be shown. */
gboolean gg_picture_straighten (GgPicture **picture, guint orientation, gboolean drops_alpha,
                                GError **error);

/* Copies row `y` of an interleaved picture to `row`, red first. */
void gg_picture_copy_rgb_row (const GgPicture *picture, guint y, guint8 *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgPicture, gg_picture_free)
