/* Each target is a libFuzzer program in a build with GPUGRAB_SANITIZE=fuzzer-no-link, and otherwise
 * an ordinary test that runs once on each file of its corpus. */
#pragma once

#include "support/harness.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* Into an empty folder, which is the current one. */
void write_input (const char *name, gconstpointer data, gsize size);

/* Input may be refused, but exactly then with an error of gpugrab's that is fit to print. */
gboolean is_accepted (gboolean ok, GError **error);
