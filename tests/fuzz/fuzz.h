/* Each target is a libFuzzer program in a build with GPUGRAB_SANITIZE=fuzzer-no-link, and otherwise
 * an ordinary test that runs once on each file of its corpus. */
#pragma once

#include "support/harness.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* Into an empty folder, which is the current one. */
void write_input (const char *name, gconstpointer data, gsize size);

/* One of gpugrab's, and fit to print. */
void require_fit_error (const GError *error);

/* Input may be refused, but exactly then with an error. */
static inline gboolean
is_accepted (gboolean ok, GError **error)
{
  g_assert (ok == (*error == NULL));
  if (!ok)
    require_fit_error (*error);
  g_clear_error (error);
  return ok;
}
