#include "cli/bench/results.h"

const char table_heading[] =
    "row                        gpugrab  baseline     floor    target unit     "
    " ratio  baseline is";

static gboolean
is_inverse (const Row *row)
{
  return row->ratio == SPEEDUP || row->ratio == HEADROOM;
}

static double
find_ratio (const Result *result)
{
  const Figures *figures = result->figures;
  return is_inverse (result->row) ? figures->baseline / figures->value
                                  : figures->value / figures->baseline;
}

/* In the row's unit, however it is stated. 0 if there is none, or it takes figures to tell. */
static double
find_target (const Result *result)
{
  const Target *target = &result->row->target;
  const Figures *figures = result->figures;

  if (target->value > 0 || result->failure != NULL)
    return target->value;
  if (target->ratio > 0)
    return figures->baseline * (is_inverse (result->row) ? 1 / target->ratio : target->ratio);
  return target->floors * figures->floor;
}

static const char *
describe_baseline (const Result *result)
{
  return result->row->baseline != NULL ? result->row->baseline : result->figures->baseline_is;
}

gboolean
has_failed (const Result *result)
{
  if (result->failure == NULL)
    return result->figures->flaw[0] != '\0';
  return result->failure->code != GG_ERROR_NO_GPU && result->failure->code != GG_ERROR_UNSUPPORTED;
}

static void
add_json_figures (JsonBuilder *json, const Result *result)
{
  static const char *const ratio_names[] = {
      [RATE] = "rate", [SPEEDUP] = "speedup", [HEADROOM] = "headroom", [COST] = "cost"};
  const Figures *figures = result->figures;

  add_json_number (json, "value", figures->value);
  add_json_number (json, "baseline", figures->baseline);
  add_json_string (json, "unit", result->row->unit);
  add_json_number (json, "ratio", find_ratio (result));
  add_json_string (json, "baseline_is", describe_baseline (result));
  add_json_string (json, "ratio_is", ratio_names[result->row->ratio]);
  if (figures->floor > 0)
    add_json_number (json, "floor", figures->floor);
  if (figures->note[0] != '\0')
    add_json_string (json, "note", figures->note);
  if (figures->flaw[0] != '\0')
    add_json_string (json, "error", figures->flaw);
}

void
add_json_result (JsonBuilder *json, const Result *result)
{
  const Work *work = &result->row->work;

  add_json_string (json_builder_begin_object (json), "name", result->row->name);
  if (result->failure == NULL)
    add_json_figures (json, result);
  else
    add_json_string (json, has_failed (result) ? "error" : "skipped", result->failure->message);
  if (find_target (result) > 0)
    add_json_number (json, "target", find_target (result));
  if (work->format != NULL) {
    g_autofree char *input = g_strdup_printf ("%s %ux%u", work->format, work->width, work->height);

    add_json_string (json, "input", input);
    add_json_string (json, "pipeline", work->pipeline);
  }
  json_builder_end_object (json);
}

static void
append_if_known (GString *line, double figure)
{
  if (figure > 0)
    g_string_append_printf (line, " %9.2f", figure);
  else
    g_string_append_printf (line, " %9s", "-");
}

char *
format_result (const Result *result)
{
  const Figures *figures = result->figures;
  GString *line = g_string_new (NULL);

  g_string_printf (line, "%-24s ", result->row->name);
  if (result->failure != NULL)
    return g_string_free (g_string_append (line, result->failure->message), FALSE);

  g_string_append_printf (line, "%9.2f %9.2f", figures->value, figures->baseline);
  append_if_known (line, figures->floor);
  append_if_known (line, find_target (result));
  g_string_append_printf (line, " %-8s %6.3f  %s", result->row->unit, find_ratio (result),
                          describe_baseline (result));
  if (figures->note[0] != '\0')
    g_string_append_printf (line, " (%s)", figures->note);
  if (figures->flaw[0] != '\0')
    g_string_append_printf (line, " FAILED: %s", figures->flaw);
  return g_string_free (line, FALSE);
}
