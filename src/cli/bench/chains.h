/* What NPP's chains are made of. Each step is one call, unless it says otherwise. */
#pragma once

#include <glib.h>

/* Short, for the tables. */
typedef enum {
  END,
  OR, /* another chain for the same job follows, and the fastest counts */
  COPY,
  NARROW, /* 16 bits to 8 */
  WINDOW, /* the same for a range of counts, in two calls */
  DEMOSAIC,
  DEMOSAIC_RGBA,
  FROM_YUV,
  MEAN,
  HISTOGRAM,
  TWIST, /* black level, balance and matrix in one */
  GAMMA,
  PALETTE,
  TRILINEAR,
  BILATERAL,
  SHARPEN,
  MIRROR,
  TRANSPOSE,
  ROTATE,
  REMAP,
  PREVIEW, /* these three average areas */
  STRETCH,
  LETTERBOX,
  PLANES,
  FLOATS,
  NORMALISE, /* to floats, in a call for each plane */
  HALVES,
  TO_NV12,
  N_NPP_STEPS,
} NppStep;

/* For a Work's initialiser. */
#define NPP(...) .npp = ((const NppStep[]){__VA_ARGS__, END})

/* A chain runs up to END or OR. */
static inline gboolean
ends_chain (NppStep step)
{
  return step == END || step == OR;
}

/* The one after OR, or NULL. */
const NppStep *find_next_chain (const NppStep *chain);

const char *get_step_name (NppStep step);

/* (transfer full) */
char *describe_chain (const NppStep *chain);
