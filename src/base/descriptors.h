#pragma once

#include <glib.h>

/* GLib aborts when it cannot get a descriptor for a main context or a GCancellable, so what makes
 * those asks first. Fails with GG_ERROR_IO. */
gboolean gg_check_spare_descriptors (GError **error);
