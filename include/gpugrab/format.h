/* Camera pixel formats. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* A GenICam PFNC code. Codes without a name here can still be delivered with `output=raw`. */
typedef guint32 GgFormat;

/* Looks up a name such as "BayerRG12p", in any letter case, or reads a code such as "0x01080001".
 * Returns 0 with GG_ERROR_UNSUPPORTED, naming the nearest format, if there is no such name. */
GG_API GgFormat gg_format_parse (const char *text, GError **error);

/* Returns: (nullable): a static string, or NULL for a format that gpugrab cannot unpack. */
GG_API const char *gg_format_get_name (GgFormat format);

G_END_DECLS
