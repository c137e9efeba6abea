/* What a camera means by its pixel format codes. */
#pragma once

#include "genicam/tree.h"
#include "image/format.h"

typedef struct GgFormatNames GgFormatNames;

/* Asks the camera for its vendor and its entries of PixelFormat. */
GgFormatNames *gg_format_names_new (const GgTree *tree);
void gg_format_names_free (GgFormatNames *names);

/* NULL for an unknown format. Asks the camera nothing. */
const GgFormatInfo *gg_format_names_find (const GgFormatNames *names, GgFormat code);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFormatNames, gg_format_names_free)
