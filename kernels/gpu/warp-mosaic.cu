#include "warp.cuh"

MEMBER (warp_malvar_to_bytes, 6, warp_tile<Mosaic, 44>)
MEMBER (warp_malvar_to_sums, 6, warp_tile<Mosaic, 44>)
MEMBER (warp_mosaic, 5, warp_tile<Mosaic, 44>)
