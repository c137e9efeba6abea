/* The sources in which a pixel needs no neighbours. */
#include "develop.cuh"

MEMBER (mono_to_bytes, 9, develop_tile<Mono, GG_TILE_ROWS, GreyOutput<8>>)
MEMBER (mono_to_shorts, 8, develop_tile<Mono, GG_TILE_ROWS, GreyOutput<8>>)

MEMBER (mono_to_grey, 8, develop_tile<Mono, GG_TILE_ROWS, GreyOutput<8>>)
MEMBER (mono, 6, develop_tile<Mono, GG_TILE_ROWS, AnyOutput<2>>)
MEMBER (colour_to_bytes, 6, develop_tile<Colour, GG_LOW_TILE_ROWS, AnyOutput<4>>)
MEMBER (turned_colour_to_bytes, 6, develop_tile<Colour, GG_LOW_TILE_ROWS, AnyOutput<4>>)
MEMBER (colour, 5, develop_tile<Colour, GG_LOW_TILE_ROWS, AnyOutput<4>>)
MEMBER (bin2_to_bytes, 5, develop_tile<Bin2, GG_LOW_TILE_ROWS, AnyOutput<4>>)
MEMBER (bin2, 5, develop_tile<Bin2, GG_LOW_TILE_ROWS, AnyOutput<2>>)
