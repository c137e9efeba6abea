/* Holds a job's results against the oracle, with the tolerances that docs/pipeline.md states. */
#pragma once

#include "support/jobs.h"
#include "support/oracle.h"

/* The pixels, and the statistics if the recipe asks for them. `label` begins a failure's message.
 */
void compare_with_oracle (const Recipe *recipe, const Raster *samples, const Result *result,
                          const char *label);

/* The same for several results of one recipe. The oracle is slow, and they share its work. */
void compare_all_with_oracle (const Recipe *recipe, const Raster *samples, const Result *results,
                              int n_results, const char *label);
