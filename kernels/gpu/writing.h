/* The part of a kernel's argument that says how to write the output. */
#pragma once

#include "argument.h"

#include <stdbool.h>

/* Brings the tone and the gains from counts to units, once the reading is planned. A pass that
 * `mixes_pixels` can round them to a little more than full scale. */
void gg_argument_plan_writing (GgArgument *argument, bool mixes_pixels);

/* For blocks that each have that many columns of the output. */
void gg_argument_plan_storing (GgArgument *argument, int block_columns);
