/* GgSource: where frames come from. One stream at a time can run on a source. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Opens `sim`, `sim:NAME`, `sim:FILE.png`, `gige:IPV4`, `usb:ID`, or the id or serial number of a
 * camera in a GgCameraList. Only the last form broadcasts. Blocks, for seconds if the camera does
 * not answer. Returns: (transfer full). */
GG_API GgSource *gg_source_open (const char *address, GError **error);

GG_API GgSource *gg_source_ref (GgSource *source);

/* Never blocks: a clean-up thread closes the camera. */
GG_API void gg_source_unref (GgSource *source);

/* The address that the source was opened with, or "feed". */
GG_API const char *gg_source_get_address (GgSource *source);

/* Returns: (nullable): the camera's features, valid as long as the source; NULL for a feed. */
GG_API GgCamera *gg_source_get_camera (GgSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgSource, gg_source_unref)

G_END_DECLS
