/* Bilinear and Malvar, which most frames take. */
#include "develop.cuh"

KERNEL (mosaic, GG_THREADS, 5)
{
  develop_tile<Mosaic, GG_TILE_ROWS, Use::write, AnyOutput<4>> (arg);
}

KERNEL (malvar_to_srgb, GG_THREADS, 6)
{
  develop_tile<Malvar, GG_TILE_ROWS, Use::write, SrgbBytes> (arg);
}

KERNEL (mosaic_to_sums, GG_THREADS, 5)
{
  develop_tile<Mosaic, GG_TILE_ROWS, Use::shrink, AnyOutput<4>> (arg);
}
