#include "cli/view/arguments.h"

#include <math.h>

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

static double
read_number (JsonNode *node)
{
  return holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE) ? json_node_get_double (node)
                                                                   : NAN;
}

const char *
get_text_argument (const Request *request, const char *name)
{
  JsonNode *node = json_object_get_member (request->arguments, name);
  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;
}

double
get_number_argument (const Request *request, const char *name)
{
  return read_number (json_object_get_member (request->arguments, name));
}

gboolean
get_flag_argument (const Request *request, const char *name)
{
  JsonNode *node = json_object_get_member (request->arguments, name);
  return holds (node, G_TYPE_BOOLEAN) && json_node_get_boolean (node);
}

JsonArray *
get_array_argument (const Request *request, const char *name)
{
  JsonNode *node = json_object_get_member (request->arguments, name);
  return holds (node, JSON_TYPE_ARRAY) ? json_node_get_array (node) : NULL;
}

gboolean
get_numbers_argument (const Request *request, const char *name, double *numbers, guint count)
{
  JsonArray *array = get_array_argument (request, name);
  gboolean ok = array != NULL && json_array_get_length (array) == count;

  for (guint i = 0; ok && i < count; i++)
    ok = fabs (numbers[i] = read_number (json_array_get_element (array, i))) < 1e9;
  return ok;
}

const char *
need_text (const Request *request, const char *name, GError **error)
{
  const char *text = get_text_argument (request, name);

  if (text == NULL)
    gg_set_error (error, GG_ERROR_INVALID, "The request has no text \"%s\"", name);
  return text;
}
