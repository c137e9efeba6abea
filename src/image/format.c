#include "image/format.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

/* clang-format off */
#define SAMPLES(packing, bits, depth) .encoding = {GG_PACKING_##packing, bits, depth, 1, {0}}

#define FAMILY(suffix, packing, bits, depth, mono, gr, rg, gb, bg)                                 \
  {"Mono" suffix, mono, GG_COLOURS_MONO, SAMPLES (packing, bits, depth)},                          \
  {"BayerGR" suffix, gr, GG_COLOURS_GRBG, SAMPLES (packing, bits, depth)},                         \
  {"BayerRG" suffix, rg, GG_COLOURS_RGGB, SAMPLES (packing, bits, depth)},                         \
  {"BayerGB" suffix, gb, GG_COLOURS_GBRG, SAMPLES (packing, bits, depth)},                         \
  {"BayerBG" suffix, bg, GG_COLOURS_BGGR, SAMPLES (packing, bits, depth)}

#define MONO(name, code, packing, bits, depth)                                                     \
  {name, code, GG_COLOURS_MONO, SAMPLES (packing, bits, depth)}

#define POLAR(name, code, packing, bits, depth, kind)                                              \
  {name, code, GG_COLOURS_MONO, SAMPLES (packing, bits, depth), GG_POLARIZERS_##kind}

#define RGB(name, code, bits, depth, r, g, b)                                                      \
  {name, code, GG_COLOURS_RGB, .encoding = {GG_PACKING_RGB, bits, depth, 1, {r, g, b}}}

#define YUYV   .encoding = {GG_PACKING_YUV, 16, 8, 2, {1, 3, 0, 2}}
#define UYVY   .encoding = {GG_PACKING_YUV, 16, 8, 2, {0, 2, 1, 3}}
#define UYV    .encoding = {GG_PACKING_YUV, 24, 8, 1, {0, 2, 1}}
#define YUV    .encoding = {GG_PACKING_YUV, 24, 8, 1, {1, 2, 0}}
#define UYYVYY .encoding = {GG_PACKING_YUV, 12, 8, 4, {0, 3, 1, 2, 4, 5}}
#define YYUYYV .encoding = {GG_PACKING_YUV, 12, 8, 4, {2, 5, 0, 1, 3, 4}}

static const GgFormatInfo formats[] = {
  FAMILY ("8",        STREAM,  8,  8, 0x01080001, 0x01080008, 0x01080009, 0x0108000A, 0x0108000B),
  FAMILY ("10",       STREAM, 16, 10, 0x01100003, 0x0110000C, 0x0110000D, 0x0110000E, 0x0110000F),
  FAMILY ("12",       STREAM, 16, 12, 0x01100005, 0x01100010, 0x01100011, 0x01100012, 0x01100013),
  FAMILY ("14",       STREAM, 16, 14, 0x01100025, 0x01100109, 0x0110010A, 0x0110010B, 0x0110010C),
  FAMILY ("16",       STREAM, 16, 16, 0x01100007, 0x0110002E, 0x0110002F, 0x01100030, 0x01100031),
  FAMILY ("10p",      STREAM, 10, 10, 0x010A0046, 0x010A0056, 0x010A0058, 0x010A0054, 0x010A0052),
  FAMILY ("12p",      STREAM, 12, 12, 0x010C0047, 0x010C0057, 0x010C0059, 0x010C0055, 0x010C0053),
  FAMILY ("14p",      STREAM, 14, 14, 0x010E0104, 0x010E0105, 0x010E0106, 0x010E0107, 0x010E0108),
  FAMILY ("10Packed", LEGACY, 12, 10, 0x010C0004, 0x010C0026, 0x010C0027, 0x010C0028, 0x010C0029),
  FAMILY ("12Packed", LEGACY, 12, 12, 0x010C0006, 0x010C002A, 0x010C002B, 0x010C002C, 0x010C002D),

  RGB ("RGB8",     0x02180014, 24,  8,  0,  8, 16),
  RGB ("BGR8",     0x02180015, 24,  8, 16,  8,  0),
  RGB ("RGBa8",    0x02200016, 32,  8,  0,  8, 16),
  RGB ("BGRa8",    0x02200017, 32,  8, 16,  8,  0),
  RGB ("RGB10",    0x02300018, 48, 10,  0, 16, 32),
  RGB ("BGR10",    0x02300019, 48, 10, 32, 16,  0),
  RGB ("RGB12",    0x0230001A, 48, 12,  0, 16, 32),
  RGB ("BGR12",    0x0230001B, 48, 12, 32, 16,  0),
  RGB ("RGB14",    0x0230005E, 48, 14,  0, 16, 32),
  RGB ("BGR14",    0x0230004A, 48, 14, 32, 16,  0),
  RGB ("RGB16",    0x02300033, 48, 16,  0, 16, 32),
  RGB ("BGR16",    0x0230004B, 48, 16, 32, 16,  0),
  RGB ("RGB10p",   0x021E005C, 30, 10,  0, 10, 20),
  RGB ("BGR10p",   0x021E0048, 30, 10, 20, 10,  0),
  RGB ("RGB10p32", 0x0220001D, 32, 10,  0, 10, 20),
  RGB ("RGB12p",   0x0224005D, 36, 12,  0, 12, 24),
  RGB ("BGR12p",   0x02240049, 36, 12, 24, 12,  0),

  {"RGB8_Planar",  0x02180021, GG_COLOURS_RGB, SAMPLES (PLANAR, 24,  8)},
  {"RGB10_Planar", 0x02300022, GG_COLOURS_RGB, SAMPLES (PLANAR, 48, 10)},
  {"RGB12_Planar", 0x02300023, GG_COLOURS_RGB, SAMPLES (PLANAR, 48, 12)},
  {"RGB16_Planar", 0x02300024, GG_COLOURS_RGB, SAMPLES (PLANAR, 48, 16)},

  {"YUV422_8",                0x02100032, GG_COLOURS_YUV_FULL_601,    YUYV},
  {"YUV422_8_UYVY",           0x0210001F, GG_COLOURS_YUV_FULL_601,    UYVY},
  {"YUV411_8_UYYVYY",         0x020C001E, GG_COLOURS_YUV_FULL_601,    UYYVYY},
  {"YUV8_UYV",                0x02180020, GG_COLOURS_YUV_FULL_601,    UYV},
  {"YCbCr422_8",              0x0210003B, GG_COLOURS_YUV_FULL_601,    YUYV},
  {"YCbCr422_8_CbYCrY",       0x02100043, GG_COLOURS_YUV_FULL_601,    UYVY},
  {"YCbCr411_8",              0x020C005A, GG_COLOURS_YUV_FULL_601,    YYUYYV},
  {"YCbCr411_8_CbYYCrYY",     0x020C003C, GG_COLOURS_YUV_FULL_601,    UYYVYY},
  {"YCbCr8",                  0x0218005B, GG_COLOURS_YUV_FULL_601,    YUV},
  {"YCbCr8_CbYCr",            0x0218003A, GG_COLOURS_YUV_FULL_601,    UYV},
  {"YCbCr601_422_8",          0x0210003E, GG_COLOURS_YUV_LIMITED_601, YUYV},
  {"YCbCr601_422_8_CbYCrY",   0x02100044, GG_COLOURS_YUV_LIMITED_601, UYVY},
  {"YCbCr601_411_8_CbYYCrYY", 0x020C003F, GG_COLOURS_YUV_LIMITED_601, UYYVYY},
  {"YCbCr601_8_CbYCr",        0x0218003D, GG_COLOURS_YUV_LIMITED_601, UYV},
  {"YCbCr709_422_8",          0x02100041, GG_COLOURS_YUV_LIMITED_709, YUYV},
  {"YCbCr709_422_8_CbYCrY",   0x02100045, GG_COLOURS_YUV_LIMITED_709, UYVY},
  {"YCbCr709_411_8_CbYYCrYY", 0x020C0042, GG_COLOURS_YUV_LIMITED_709, UYYVYY},
  {"YCbCr709_8_CbYCr",        0x02180040, GG_COLOURS_YUV_LIMITED_709, UYV},

  MONO ("Confidence8",           0x010800C6, STREAM,  8,  8),
  MONO ("Confidence16",          0x011000C7, STREAM, 16, 16),
  MONO ("Coord3D_C8",            0x010800B1, STREAM,  8,  8),
  MONO ("Coord3D_C16",           0x011000B8, STREAM, 16, 16),
  /* PFNC has no float intensity, so this code is gpugrab's own. */
  MONO ("Mono32f",               0x81200F32, FLOAT,  32, 32),
  /* Polarization cameras of FLIR, LUCID and The Imaging Source, in that order. */
  POLAR ("Polarized8",            0x01080060, STREAM,  8,  8, MONO),
  POLAR ("Polarized10p",          0x010A0061, STREAM, 10, 10, MONO),
  POLAR ("Polarized12p",          0x010C0062, STREAM, 12, 12, MONO),
  POLAR ("Polarized16",           0x01100063, STREAM, 16, 16, MONO),
  POLAR ("BayerRGPolarized8",     0x01080064, STREAM,  8,  8, RGGB),
  POLAR ("BayerRGPolarized10p",   0x010A0065, STREAM, 10, 10, RGGB),
  POLAR ("BayerRGPolarized12p",   0x010C0066, STREAM, 12, 12, RGGB),
  POLAR ("BayerRGPolarized16",    0x01100067, STREAM, 16, 16, RGGB),
  POLAR ("PolarizeMono8",         0x81080001, STREAM,  8,  8, MONO),
  POLAR ("PolarizeMono12",        0x81100008, STREAM, 16, 12, MONO),
  POLAR ("PolarizeMono12p",       0x810C0047, STREAM, 12, 12, MONO),
  POLAR ("PolarizeMono12Packed",  0x810C0006, LEGACY, 12, 12, MONO),
  POLAR ("PolarizeMono16",        0x81100007, STREAM, 16, 16, MONO),
  POLAR ("PolarizedMono8",        0x8108000A, STREAM,  8,  8, MONO),
  POLAR ("PolarizedMono12p",      0x810C000B, STREAM, 12, 12, MONO),
  POLAR ("PolarizedMono12Packed", 0x810C0010, LEGACY, 12, 12, MONO),
  POLAR ("PolarizedMono16",       0x8110000C, STREAM, 16, 16, MONO),
  {0},
};

/* GigE Vision 1's names, each followed by today's. */
static const char *const old_names[][2] = {
  {"RGB8Packed", "RGB8"}, {"BGR8Packed", "BGR8"}, {"RGBA8Packed", "RGBa8"},
  {"BGRA8Packed", "BGRa8"}, {"RGB10Packed", "RGB10"}, {"RGB12Packed", "RGB12"},
  {"BGR10Packed", "BGR10"}, {"BGR12Packed", "BGR12"}, {"RGB10V2Packed", "RGB10p32"},
  {"RGB8Planar", "RGB8_Planar"}, {"RGB10Planar", "RGB10_Planar"}, {"RGB12Planar", "RGB12_Planar"},
  {"RGB16Planar", "RGB16_Planar"},
  {"YUV422_YUYV_Packed", "YUV422_8"}, {"YUV422Packed", "YUV422_8_UYVY"},
  {"YUV411Packed", "YUV411_8_UYYVYY"}, {"YUV444Packed", "YUV8_UYV"},
};

/* Codes with bit 31 set: the start of the vendor's name, its code, and the code in `formats`. */
static const struct { const char *vendor; GgFormat code, meaning; } vendor_codes[] = {
  {"Lucid", 0x81080001, 0x81080001}, {"Lucid", 0x81100008, 0x81100008},
  {"Lucid", 0x810C0047, 0x810C0047}, {"Lucid", 0x810C0006, 0x810C0006},
  {"Lucid", 0x81100007, 0x81100007},
  {"The Imaging Source", 0x8108000A, 0x8108000A}, {"The Imaging Source", 0x810C000B, 0x810C000B},
  {"The Imaging Source", 0x810C0010, 0x810C0010}, {"The Imaging Source", 0x8110000C, 0x8110000C},
  {"Basler", 0x810C0001, 0x010C002A}, {"Basler", 0x810C0002, 0x010C002B},
  {"Basler", 0x810C0003, 0x010C002C}, {"Basler", 0x810C0004, 0x010C002D},
  {"Basler", 0x81100006, 0x0110002E}, {"Basler", 0x81100007, 0x0110002F},
  {"Basler", 0x81100008, 0x01100030}, {"Basler", 0x81100009, 0x01100031},
  {"Basler", 0x82100005, 0x02100032},
};
/* clang-format on */

const GgFormatInfo *
gg_format_get_table (void)
{
  return formats;
}

const GgFormatInfo *
gg_format_find (GgFormat code)
{
  for (const GgFormatInfo *info = formats; info->name != NULL; info++)
    if (info->code == code)
      return info;
  return NULL;
}

const GgFormatInfo *
gg_format_find_for_vendor (GgFormat code, const char *vendor)
{
  if (code >> 31 == 0)
    return gg_format_find (code);
  for (gsize i = 0; i < G_N_ELEMENTS (vendor_codes); i++)
    if (vendor_codes[i].code == code &&
        g_ascii_strncasecmp (vendor, vendor_codes[i].vendor, strlen (vendor_codes[i].vendor)) == 0)
      return gg_format_find (vendor_codes[i].meaning);
  return NULL;
}

const GgFormatInfo *
gg_format_find_unpacked (GgColours colours, int depth)
{
  /* The table has the plain formats before their packed twins. */
  for (const GgFormatInfo *info = formats; info->name != NULL; info++)
    if (info->colours == colours && info->encoding.depth == depth)
      return info;
  return NULL;
}

GgFormat
gg_format_parse (const char *text, GError **error)
{
  g_return_val_if_fail (text != NULL, 0);
  const char *names[G_N_ELEMENTS (formats)];
  gint64 code = 0;

  if (gg_text_to_integer (text, &code) && code > 0xFFFF && code <= G_MAXUINT32)
    return (GgFormat) code;
  for (gsize i = 0; i < G_N_ELEMENTS (old_names); i++)
    if (g_ascii_strcasecmp (text, old_names[i][0]) == 0)
      text = old_names[i][1];
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    names[i] = formats[i].name;

  int place = gg_text_find (text, names);
  if (place < 0)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "Unsupported pixel format \"%s\"; did you mean %s?", text,
                    gg_text_nearest (text, names));
  return formats[place].code;
}

const char *
gg_format_get_name (GgFormat format)
{
  const GgFormatInfo *info = gg_format_find (format);
  return info != NULL ? info->name : NULL;
}
