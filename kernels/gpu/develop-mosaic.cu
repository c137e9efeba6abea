/* Bilinear and Malvar, which most frames take. */
#include "develop.cuh"

KERNEL (mosaic, GG_THREADS, 7)
{
  develop_tile<Mosaic, GG_TILE_ROWS> (arg);
}

KERNEL (mosaic_to_bytes, GG_THREADS, 6)
{
  develop_tile<Mosaic, GG_TILE_ROWS, Use::write, LinearBytes> (arg);
}

KERNEL (malvar_to_srgb, GG_THREADS, 6)
{
  develop_tile<Malvar, GG_TILE_ROWS, Use::write, SrgbBytes> (arg);
}

KERNEL (malvar_to_sums, GG_THREADS, 8)
{
  develop_tile<Malvar, GG_TILE_ROWS, Use::shrink> (arg);
}
