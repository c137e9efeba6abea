/* The formats behind file.h. Their errors leave naming the file to the caller. */
#pragma once

#include "image/picture.h"

#include <stdio.h>

GgPicture *gg_png_read (FILE *file, GError **error);
GgPicture *gg_tiff_read (FILE *file, GError **error);
GgPicture *gg_pnm_read (FILE *file, GError **error);
GgPicture *gg_npy_read (FILE *file, GError **error);
GgPicture *gg_jpeg_read (FILE *file, GError **error);
GgPicture *gg_bmp_read (FILE *file, GError **error);

/* The caller has checked that the format can hold the picture, and checks the stream for errors. */
gboolean gg_png_write (FILE *file, const GgPicture *picture, GError **error);
gboolean gg_tiff_write (FILE *file, const GgPicture *picture, GError **error);
gboolean gg_pnm_write (FILE *file, const GgPicture *picture, GError **error);
gboolean gg_npy_write (FILE *file, const GgPicture *picture, GError **error);
gboolean gg_jpeg_write (FILE *file, const GgPicture *picture, GError **error);
gboolean gg_bmp_write (FILE *file, const GgPicture *picture, GError **error);

/* Half the size and time, for a live picture. */
gboolean gg_jpeg_write_preview (FILE *file, const GgPicture *picture, GError **error);

/* Bare samples, in memory order. */
gboolean gg_samples_read (FILE *file, gpointer data, gsize n_bytes, GError **error);
gboolean gg_samples_write (FILE *file, const GgPicture *picture, GError **error);
