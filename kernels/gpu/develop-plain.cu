/* The sources in which a pixel needs no neighbours. */
#include "develop.cuh"

KERNEL (mono, GG_THREADS, 8)
{
  develop_tile<Mono, GG_TILE_ROWS, Use::either, GreyOutput<8>> (arg);
}

KERNEL (mono_to_colour, GG_THREADS, 6)
{
  develop_tile<Mono, GG_TILE_ROWS, Use::write, AnyOutput<2>> (arg);
}

KERNEL (colour, GG_THREADS, 6)
{
  develop_tile<Colour, GG_LOW_TILE_ROWS, Use::either, AnyOutput<4>> (arg);
}

KERNEL (bin2, GG_THREADS, 5)
{
  develop_tile<Bin2, GG_LOW_TILE_ROWS, Use::either, AnyOutput<4>> (arg);
}
