#include "gather.cuh"
#include "source-best.cuh"

MEMBER (gather_bytes, 10, gather)
MEMBER (gather, 7, gather)
MEMBER (warp_mono, 7, warp_tile<Mono, 52>)
MEMBER (warp_colour, 4, warp_tile<Colour, 44>)
MEMBER (warp_bin2, 4, warp_tile<Bin2, 40>)
MEMBER (warp_best, 3, warp_tile<Best, 44>)
