/* Finding the image in a buffer from Aravis, and distrusting what the camera says of it. */
#pragma once

#include "source/source.h"

#include <arv.h>

typedef struct {
  char *vendor;
  gboolean is_line_scan; /* a frame may end before the height that its leader gives */
  gsize buffer_bytes;
} GgPayloadRules;

/* Sets the frame's offset, size and layout, or says why the buffer has no usable image. Whether
 * the bytes cover the image is left to the plan. */
gboolean gg_payload_find_image (ArvBuffer *buffer, const GgPayloadRules *rules, GgRawFrame *raw,
                                GError **error);
