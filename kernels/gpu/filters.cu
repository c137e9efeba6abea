/* The sources that do more for a pixel. */
#include "develop.cuh"
#include "source-best.cuh"
#include "source-denoise.cuh"

MEMBER (best, 4, develop_tile<Best, GG_TILE_ROWS, AnyOutput<2>>)
MEMBER (denoise, 7, develop_tile<Denoise, GG_TILE_ROWS, GreyOutput<2>>)
