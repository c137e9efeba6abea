#include "source-best.cuh"
#include "warp.cuh"

MEMBER (mono_table_to_bytes, 10, warp_tile<Mono, 52>)
MEMBER (warp_mono, 7, warp_tile<Mono, 52>)
MEMBER (warp_colour, 4, warp_tile<Colour, 44>)
MEMBER (warp_bin2, 4, warp_tile<Bin2, 40>)
MEMBER (warp_best, 3, warp_tile<Best, 44>)
