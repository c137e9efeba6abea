/* An image: of a frame, or as a stage sees it, which has neither frame nor chain. */
#pragma once

#include "pipeline/plan.h"

typedef struct GgChain GgChain;

struct GgImage {
  const GgPlan *plan;
  GgJob job; /* of the built-in steps */
  GgShape shape;
  guint8 *device_data, *host_data;
  const GgStatistics *statistics; /* on the host */

  GgFrame *frame;
  GgChain *chain; /* NULL without stages */
  guint enabled;  /* a bit for each stage that runs for this frame */
};
