#include "develop.cuh"
#include "source-polar.cuh"
#include "strip-polar.cuh"

MEMBER (mono_polar_to_grey, 5, develop_tile<MonoPolar, GG_LOW_TILE_ROWS, GreyOutput<4>, true>)
MEMBER (mono_polar, 5, develop_tile<MonoPolar, GG_LOW_TILE_ROWS, AnyOutput<2>, true>)
MEMBER (dolp_of_bytes, 5, develop_tile<PolarBytes, GG_LOW_TILE_ROWS, AnyOutput<2>>)
MEMBER (aolp_of_bytes, 6, develop_tile<PolarBytes, GG_LOW_TILE_ROWS, AnyOutput<2>>)
MEMBER (colour_polar_to_shorts, 4, develop_tile<ColourPolar, GG_LOW_TILE_ROWS, AnyOutput<2>, true>)
MEMBER (colour_polar_to_bytes, 5, develop_tile<ColourPolar, GG_LOW_TILE_ROWS, AnyOutput<4>, true>)
MEMBER (colour_polar, 3, develop_tile<ColourPolar, GG_LOW_TILE_ROWS, AnyOutput<2>, true>)
