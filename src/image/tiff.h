/* For TIFF files of several pages. */
#pragma once

#include "image/picture.h"

#include <tiffio.h>

/* libtiff's last error. */
typedef char GgTiffComplaint[256];

/* For TIFFCleanup(), which leaves `fd` open. */
TIFF *gg_tiff_open (int fd, const char *mode, char *complaint);

/* Sets the tags of the current page, and writes its pixels. */
gboolean gg_tiff_write_page (TIFF *tiff, const GgPicture *picture);
