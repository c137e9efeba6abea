/* The sources that do more for a pixel. */
#include "develop.cuh"
#include "source-best.cuh"
#include "source-denoise.cuh"
#include "source-polar.cuh"

KERNEL (best, GG_THREADS, 4)
{
  develop_tile<Best, GG_TILE_ROWS, Use::either, AnyOutput<2>> (arg);
}

KERNEL (denoise, GG_THREADS, 7)
{
  develop_tile<Denoise, GG_TILE_ROWS, Use::write, GreyOutput<2>> (arg);
}

KERNEL (mono_polar, GG_THREADS, 5)
{
  develop_tile<MonoPolar, GG_LOW_TILE_ROWS, Use::either, AnyOutput<4>, true> (arg);
}

KERNEL (colour_polar, GG_THREADS, 3)
{
  develop_tile<ColourPolar, GG_LOW_TILE_ROWS, Use::either, AnyOutput<2>, true> (arg);
}
