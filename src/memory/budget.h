/* The process's allowance of page-locked memory. */
#pragma once

#include <gpugrab/library.h>

gboolean gg_budget_reserve (guint64 bytes, GError **error);
void gg_budget_release (guint64 bytes);
