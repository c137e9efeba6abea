/* What all parts of a kernel share: the block's threads, its tile, and a lane's pixels. */
#pragma once

#include "argument.h"
#include "instructions.cuh"
#include "members.h"

#include <type_traits>

#define METHOD __device__ __forceinline__

constexpr GgMember MEMBERS[] = {GG_KERNELS (GG_DESCRIBE_MEMBER)};

/* A kernel's argument, with those traits as constants that its member fixes. */
struct Pass {
  const GgArgument *argument;
  uint32_t traits;

  METHOD const GgArgument *
  operator->() const
  {
    return argument;
  }

  /* Any of them. */
  METHOD bool
  has (uint32_t some) const
  {
    return (traits & some) != 0;
  }
};

/* The argument is constant for the grid, so that kernels can point into it without a copy. */
#define KERNEL(name, n_threads, blocks_per_multiprocessor, ...)                                    \
  extern "C" __global__ void __launch_bounds__ (n_threads, blocks_per_multiprocessor)              \
      gg_kernel_##name (const __grid_constant__ GgArgument argument)                               \
  {                                                                                                \
    constexpr GgMember member = MEMBERS[GG_KERNEL_##name];                                         \
    __VA_ARGS__ (Pass{&argument, (argument.traits & member.may_have) | member.has});               \
  }

/* Turing has room for 1024 threads on a multiprocessor. */
#if __CUDA_ARCH__ == 750
#define MOST_MEMBER_BLOCKS 8
#else
#define MOST_MEMBER_BLOCKS 12
#endif

#define MEMBER(name, blocks, ...)                                                                  \
  KERNEL (name, GG_THREADS, (blocks < MOST_MEMBER_BLOCKS ? blocks : MOST_MEMBER_BLOCKS),           \
          __VA_ARGS__)

#define FOR(i, count)                                                                              \
  GG_UNROLL                                                                                        \
  for (int i = 0; i < (count); i++)

#define THREAD ((int) threadIdx.x)
#define LANE ((int) (threadIdx.x % GG_LANES))
#define WARP ((int) (threadIdx.x / GG_LANES))

/* A file may give its blocks several tiles, which are told apart by threadIdx.y. */
#ifndef TILES_PER_BLOCK
#define TILES_PER_BLOCK 1
#endif

/* For the threads of one tile. */
GG_PIXEL void
sync_tile ()
{
  if constexpr (TILES_PER_BLOCK == 1)
    __syncthreads ();
  else
    sync_some (1 + threadIdx.y, GG_THREADS);
}

/* Four columns of a few rows, in units. */
template <int n_channels, int n_rows> struct Pixels {
  float at[n_channels][n_rows][4];
};

#define FOR_EACH_PIXEL(y, x, n_rows)                                                               \
  FOR (y, n_rows)                                                                                  \
    FOR (x, 4)

/* Each two neighbouring lanes have a square of 4x4 pixels, and the odd one its lower rows. The
 * whole warp must call it. */
template <int n_channels>
GG_PIXEL void
transpose_squares (Pixels<n_channels, 2> &pixels)
{
  bool is_odd = LANE % 2 != 0;

  FOR (c, n_channels) {
    float turned[2][4];

    FOR (y, 2)
      FOR (x, 2) {
        float left = pixels.at[c][y][x], right = pixels.at[c][y][2 + x];
        float received = __shfl_xor_sync (~0u, is_odd ? left : right, 1);

        turned[x][y] = is_odd ? received : left;
        turned[x][2 + y] = is_odd ? right : received;
      }
    FOR_EACH_PIXEL (y, x, 2)
      pixels.at[c][y][x] = turned[y][x];
  }
}

GG_PIXEL void
load_quad (float *values, const float *place)
{
  float4 quad = *(const float4 *) place;
  values[0] = quad.x, values[1] = quad.y, values[2] = quad.z, values[3] = quad.w;
}

GG_PIXEL void
store_quad (float *place, const float *values)
{
  *(float4 *) place = make_float4 (values[0], values[1], values[2], values[3]);
}

/* In a row whose every 32 columns are followed by a gap, against conflicts between banks. */
GG_PIXEL int
skip_gaps (int column)
{
  return column + (column >> 5);
}

/* Samples of a tile, in registers. */
template <int width, int height> struct Window {
  float at[height][width];

  /* `corner` is aligned to 16 bytes. */
  METHOD void
  load (const float *corner, int pitch)
  {
    FOR (y, height)
      FOR (quad, width / 4)
        load_quad (&at[y][4 * quad], corner + y * pitch + 4 * quad);
  }
};

/* Numbers the places of a rectangle row by row, without a division for each. For up to 10,000. */
struct Raster {
  int width;
  uint32_t multiplier;

  METHOD explicit Raster (int width)
      : width (width), multiplier ((uint32_t) ((1 << 22) * gg_px_reciprocal ((float) width)) + 1)
  {
  }

  METHOD int2
  find (int number) const
  {
    int y = (int) ((uint32_t) number * multiplier >> 22);
    return make_int2 (number - y * width, y);
  }
};

/* A rectangle of the input, and where its samples go in shared memory. Flips and rotations are
 * nothing but these steps. The width is a multiple of 4, and the height of 2. */
struct Tile {
  GgRect rect;
  float *first;
  int step_x, step_y, plane_floats;

  METHOD float *
  find (int column, int row) const
  {
    return first + column * step_x + row * step_y;
  }
};

/* The input that a tile is developed from: its corner, and how the tile is turned. */
struct View {
  int x, y;
  bool transpose, mirror_x, mirror_y;

  /* The samples of `width` x `height`, in the tile's orientation, with a halo before and after. */
  METHOD Tile
  place (int width, int height, int before, int after, float *floats, int pitch,
         int plane_floats = 0) const
  {
    GgRect rect = {x - (mirror_x ? after : before), y - (mirror_y ? after : before),
                   (transpose ? height : width) + before + after,
                   (transpose ? width : height) + before + after};
    int step_x = transpose ? pitch : 1, step_y = transpose ? 1 : pitch;

    floats +=
        (mirror_x ? (rect.width - 1) * step_x : 0) + (mirror_y ? (rect.height - 1) * step_y : 0);
    return {rect, floats, mirror_x ? -step_x : step_x, mirror_y ? -step_y : step_y, plane_floats};
  }

  /* That of the tile's first pixel: 0 for red, 1 beside it, 2 below it and 3 for blue. */
  METHOD int
  find_site (const GgInput &in, int cell_shift = 0) const
  {
    int across = (x >> cell_shift ^ in.red_x ^ mirror_x) & 1,
        down = (y >> cell_shift ^ in.red_y ^ mirror_y) & 1;
    return transpose ? 2 * across + down : across + 2 * down;
  }
};

/* Calling red blue makes a source give BGR. */
GG_PIXEL int
order_site (Pass arg, int site)
{
  return arg->job.write.swap_red_blue ? 3 - site : site;
}
