/* How the kernels read a job's input. */
#pragma once

#include "argument.h"

typedef enum {
  GG_READING_TO_ONE,   /* full scale is 1 */
  GG_READING_EXACTLY,  /* the unit is a power of two, if the input is whole numbers */
  GG_READING_TO_METER, /* that, and saturated samples can be told */
} GgReadingPurpose;

/* Sets the argument's unit, its limits and its reading, from its job. */
void gg_argument_plan_reading (GgArgument *argument, GgReadingPurpose purpose);
