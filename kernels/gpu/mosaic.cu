/* Bilinear and Malvar, which most frames take. */
#include "develop.cuh"

MEMBER (malvar_to_bytes, 7, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<4>>)
MEMBER (turned_malvar_to_bytes, 7, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<4>>)
MEMBER (bilinear_to_bytes, 7, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<4>>)
MEMBER (malvar_to_rgba, 6, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<4>>)
MEMBER (malvar_to_nv12, 6, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<4>>)
MEMBER (malvar_to_srgb, 7, develop_tile<Mosaic, GG_TILE_ROWS, SrgbBytes>)
MEMBER (any_malvar_to_srgb, 6, develop_tile<Mosaic, GG_TILE_ROWS, SrgbBytes>)
MEMBER (malvar_to_sums, 6, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<4>>)
MEMBER (mosaic, 6, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<2>>)
MEMBER (resampled_mosaic, 4, develop_tile<Mosaic, GG_TILE_ROWS, AnyOutput<2>>)
