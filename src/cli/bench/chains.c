#include "cli/bench/chains.h"

const NppStep *
find_next_chain (const NppStep *chain)
{
  while (!ends_chain (*chain))
    chain++;
  return *chain == OR ? chain + 1 : NULL;
}

/* NPP's own words. */
const char *
get_step_name (NppStep step)
{
  /* clang-format off */
  static const char *const names[] = {
    [COPY] = "Copy", [NARROW] = "Scale to 8 bits", [WINDOW] = "ColorTwist, Convert",
    [DEMOSAIC] = "CFAToRGB", [DEMOSAIC_RGBA] = "CFAToRGBA", [FROM_YUV] = "YUV422ToRGB",
    [MEAN] = "Mean", [HISTOGRAM] = "HistogramEven", [TWIST] = "ColorTwist", [GAMMA] = "GammaFwd",
    [PALETTE] = "LUTPalette", [TRILINEAR] = "LUT_Trilinear", [BILATERAL] = "FilterBilateralGauss",
    [SHARPEN] = "FilterSharpen", [MIRROR] = "Mirror", [TRANSPOSE] = "Transpose", [ROTATE] = "Rotate",
    [REMAP] = "Remap", [PREVIEW] = "Resize", [STRETCH] = "Resize", [LETTERBOX] = "Resize",
    [PLANES] = "Copy to planes", [FLOATS] = "Scale", [NORMALISE] = "Scale", [HALVES] = "Convert",
    [TO_NV12] = "RGBToNV12"};
  /* clang-format on */

  return names[step];
}

char *
describe_chain (const NppStep *chain)
{
  GString *text = g_string_new (NULL);

  for (; !ends_chain (*chain); chain++)
    g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", get_step_name (*chain));
  return g_string_free (text, FALSE);
}
