#include "develop.cuh"
#include "source-polar.cuh"
#include "strip-polar.cuh"

MEMBER (mono_polar_to_grey, 5, develop_tile<MonoPolar, GG_LOW_TILE_ROWS, GreyOutput<4>, true>)
MEMBER (mono_polar, 5, develop_tile<MonoPolar, GG_LOW_TILE_ROWS, AnyOutput<2>, true>)
MEMBER (grey_of_bytes, 8, develop_tile<MonoPolarBytes, GG_LOW_TILE_ROWS, GreyOutput<4>, true>)
MEMBER (rgb_of_bytes, 5, develop_tile<ColourPolarBytes, GG_LOW_TILE_ROWS, AnyOutput<4>, true>)
MEMBER (dolp_of_bytes, 4, develop_tile<ColourPolarBytes, GG_LOW_TILE_ROWS, AnyOutput<4>>)
MEMBER (aolp_of_bytes, 4, develop_tile<ColourPolarBytes, GG_LOW_TILE_ROWS, AnyOutput<4>>)
MEMBER (colour_polar_to_shorts, 4, develop_tile<ColourPolar, GG_LOW_TILE_ROWS, AnyOutput<2>, true>)

MEMBER (colour_polar, 3, develop_tile<ColourPolar, GG_LOW_TILE_ROWS, AnyOutput<2>, true>)
