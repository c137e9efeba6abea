/* The library's GError domain. Every message names the cause and, where it can, what to try. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

#define GG_ERROR (gg_error_quark ())

typedef enum {
  GG_ERROR_INVALID = 1,        /* a malformed or senseless argument, text or file */
  GG_ERROR_NOT_FOUND = 2,      /* no such camera or feature */
  GG_ERROR_UNSUPPORTED = 3,    /* a pixel format or kind of file that gpugrab cannot process */
  GG_ERROR_LIMIT = 4,          /* above a stated limit, such as the pinning budget */
  GG_ERROR_NO_MEMORY = 5,      /* host or device memory ran out */
  GG_ERROR_BUSY = 6,           /* in use by another stream or program */
  GG_ERROR_IO = 7,             /* a file or socket failed */
  GG_ERROR_CAMERA = 8,         /* the camera failed or went away */
  GG_ERROR_NO_GPU = 9,         /* no usable CUDA driver or device */
  GG_ERROR_GPU = 10,           /* a CUDA call failed; starting again may work */
  GG_ERROR_GPU_LOST = 11,      /* the CUDA context is lost: the process must restart */
  GG_ERROR_TIMEOUT = 12,       /* nothing came in the time given */
  GG_ERROR_NOT_RUNNING = 13,   /* the call needs a running stream */
  GG_ERROR_STAGE = 14,         /* a stage of the application's own failed */
  GG_ERROR_END_OF_STREAM = 15, /* a replay has delivered its last frame */
} GgError;

GG_API GQuark gg_error_quark (void);

G_END_DECLS
