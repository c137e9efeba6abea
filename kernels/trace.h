/* For the host code of the .cu files. */
#pragma once

#include <nvtx3/nvToolsExt.h>

/* Names a pass in Nsight, until the end of the block. */
struct Trace {
  explicit Trace (const char *name)
  {
    nvtxRangePushA (name);
  }
  ~Trace ()
  {
    nvtxRangePop ();
  }
};
