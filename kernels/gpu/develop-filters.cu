/* The sources that do more for a pixel. */
#include "develop.cuh"
#include "source-best.cuh"
#include "source-denoise.cuh"
#include "source-polar.cuh"

struct Floats : AnyOutput {
  static METHOD void
  write (const RowWriter<GG_LANES> &writer, Pixels<1, n_rows> &pixels)
  {
    transform (pixels, [&] (float value) { return value * writer.arg.job.write.gain[0]; });
    writer.store_planes (pixels);
  }
};

KERNEL (best, GG_THREADS, 4)
{
  develop_tile<Best, GG_TILE_ROWS> (arg);
}

KERNEL (denoise, GG_THREADS, 7)
{
  develop_tile<Denoise, GG_TILE_ROWS, Use::write, Floats> (arg);
}

KERNEL (mono_polar, GG_THREADS, 5)
{
  develop_tile<MonoPolar, GG_LOW_TILE_ROWS, Use::either, AnyOutput, true> (arg);
}

KERNEL (colour_polar, GG_THREADS, 4)
{
  develop_tile<ColourPolar, GG_LOW_TILE_ROWS, Use::either, AnyOutput, true> (arg);
}
