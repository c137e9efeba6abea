/* For applications that use Aravis themselves. gpugrab.h does not include this header. */
#pragma once

#include <arv.h>
#include <gpugrab/types.h>

G_BEGIN_DECLS

/* Makes a source of an open camera, and keeps a reference to it. Aravis has no locks, so leave the
 * ArvCamera alone while a stream runs or a GgCamera call is under way. After a reconnection the
 * source has an ArvCamera of its own. Nor can Aravis open two cameras at once, so open yours while
 * gpugrab is not opening, starting or reconnecting one. Blocks. Fails with GG_ERROR_BUSY. Returns:
 * (transfer full). */
GG_API GgSource *gg_source_new_from_aravis (ArvCamera *camera, GError **error);

G_END_DECLS
