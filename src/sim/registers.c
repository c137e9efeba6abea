/* The model's features as memory. */
#include "sim/model.h"

#include "gige/gvcp.h"

#include <string.h>

static double
decode_number (const guint8 *bytes, gboolean is_float)
{
  guint64 bits = 0;
  double value = 0;

  memcpy (&bits, bytes, sizeof bits);
  bits = GUINT64_FROM_BE (bits);
  memcpy (&value, &bits, sizeof value);
  return is_float ? value : (double) (gint64) bits;
}

/* GG_SIM_NONE unless the range lies within one feature's page. */
static GgSimFeatureId
find_page (guint64 address, gsize size)
{
  guint64 page = (address - GG_SIM_REGISTERS) / GG_SIM_PAGE_BYTES;

  if (page >= GG_SIM_N_FEATURES || address % GG_SIM_PAGE_BYTES + size > GG_SIM_PAGE_BYTES)
    return GG_SIM_NONE;
  return (GgSimFeatureId) page;
}

GgSimStatus
gg_model_read (const GgModel *model, guint64 address, guint8 *bytes, gsize size)
{
  guint64 offset = address - model->xml_address;

  if (offset < model->xml_bytes) {
    if (size > model->xml_bytes - offset)
      return GG_SIM_BAD_ADDRESS;
    memcpy (bytes, model->xml + offset, size);
    return GG_SIM_OK;
  }
  if (model->front != NULL)
    return model->front->read (model->front_data, address, bytes, size);
  if (address + size <= GG_GVBS_BYTES) {
    gg_registers_read (model->memory, address, bytes, size);
    return GG_SIM_OK;
  }

  GgSimFeatureId id = find_page (address, size);
  const GgSimFeature *feature = &gg_sim_features[id];
  gboolean is_float = feature->type == GG_FEATURE_FLOAT;
  guint8 page[GG_SIM_PAGE_BYTES] = {0};

  if (id == GG_SIM_NONE)
    return GG_SIM_BAD_ADDRESS;
  if (gg_sim_feature_has_bytes (feature)) {
    memcpy (page, model->strings[id], GG_SIM_STRING_BYTES);
  } else {
    for (gsize i = 0; i < GG_SIM_MAX_SELECTED; i++)
      gg_sim_encode_number (feature->selector != GG_SIM_NONE ? model->values[id][i]
                                                             : gg_model_get (model, id),
                            is_float, page + 8 * i);
    gg_sim_encode_number (gg_model_get_maximum (model, id), is_float, page + GG_SIM_MAXIMUM_OFFSET);
  }
  memcpy (bytes, page + address % GG_SIM_PAGE_BYTES, size);
  return GG_SIM_OK;
}

GgSimStatus
gg_model_write (GgModel *model, guint64 address, const guint8 *bytes, gsize size)
{
  GgSimFeatureId id = find_page (address, size);
  const GgSimFeature *feature = &gg_sim_features[id];
  gsize offset = address % GG_SIM_PAGE_BYTES;

  if (model->front != NULL)
    return model->front->write (model->front_data, address, bytes, size);
  if (address < GG_GVBS_BYTES)
    return GG_SIM_PROTECTED;
  if (id == GG_SIM_NONE || offset + size > GG_SIM_STRING_BYTES)
    return GG_SIM_BAD_ADDRESS;
  if (feature->flags & GG_SIM_READ_ONLY)
    return GG_SIM_PROTECTED;
  if (gg_sim_feature_has_bytes (feature)) {
    memcpy (model->strings[id] + offset, bytes, size);
    return GG_SIM_OK;
  }
  if (size != 8 || offset % 8 != 0 || (offset > 0 && feature->selector == GG_SIM_NONE))
    return GG_SIM_BAD_ADDRESS;
  return gg_model_set_selected (model, id, (guint) offset / 8,
                                decode_number (bytes, feature->type == GG_FEATURE_FLOAT));
}
