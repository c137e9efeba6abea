/* A patch has room for a tile that the warp shrinks by a third, or turns by 25 degrees. */
#include "source-best.cuh"
#include "warp.cuh"

KERNEL (warp_mono, GG_THREADS, 7)
{
  warp_tile<Mono, 52> (arg);
}

KERNEL (warp_colour, GG_THREADS, 4)
{
  warp_tile<Colour, 44> (arg);
}

KERNEL (warp_bin2, GG_THREADS, 4)
{
  warp_tile<Bin2, 40> (arg);
}

KERNEL (warp_mosaic, GG_THREADS, 5)
{
  warp_tile<Mosaic, 44> (arg);
}

KERNEL (warp_best, GG_THREADS, 3)
{
  warp_tile<Best, 44> (arg);
}
