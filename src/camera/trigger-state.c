#include "camera/trigger-state.h"

#include "genicam/errors.h"
#include "genicam/selectors.h"
#include "genicam/triggers.h"

typedef struct {
  const GgTree *tree;
  ArvGcNode *selector;
  const char *present;
  GgTriggerNames names;
  GgTriggerState state;
  int rank;
} Survey;

static char *
read_or_empty (ArvGcNode *node)
{
  char *text = node != NULL ? gg_node_read (node, NULL) : NULL;
  return text != NULL ? text : g_strdup ("");
}

static void
look_at_trigger (ArvGcNode *mode, gpointer data)
{
  Survey *survey = data;

  if (!gg_node_has_value (mode, "On"))
    return;
  g_autofree char *selection = read_or_empty (survey->selector);
  g_autofree char *source = read_or_empty (gg_tree_look_up (survey->tree, "TriggerSource", NULL));
  if (gg_trigger_source_is_internal (source) || g_str_has_suffix (selection, "End") ||
      g_str_equal (selection, "AcquisitionRecord"))
    return;

  gboolean is_software = g_ascii_strcasecmp (source, "Software") == 0,
           is_selected = g_str_equal (selection, survey->present),
           is_burst = g_strcmp0 (selection, survey->names.burst) == 0;
  int rank = 1 + 8 * is_software + 4 * (is_software && is_selected) +
             2 * (g_strcmp0 (selection, survey->names.frame) == 0) + is_burst;
  if (rank <= survey->rank)
    return;
  double burst = is_burst ? gg_tree_get_number (survey->tree, survey->names.burst_count, 1) : 1;
  survey->rank = rank;
  survey->state = (GgTriggerState){.is_waiting = TRUE,
                                   .is_selected = is_selected,
                                   .is_software = is_software,
                                   .delay_us = gg_tree_get_number (survey->tree, "TriggerDelay", 0),
                                   .burst = (guint) CLAMP (burst, 1, G_MAXINT)};
  g_strlcpy (survey->state.selection, selection, sizeof survey->state.selection);
  g_strlcpy (survey->state.source, source, sizeof survey->state.source);
  /* Point Grey's delay has a switch. */
  if (gg_tree_get_number (survey->tree, "TriggerDelayEnabled", 1) == 0 ||
      !(survey->state.delay_us > 0))
    survey->state.delay_us = 0;
}

GgTriggerState
gg_read_trigger_state (const GgTree *tree)
{
  ArvGcNode *mode = gg_tree_look_up (tree, "TriggerMode", NULL),
            *selector = gg_tree_find (tree, "TriggerSelector", NULL);
  g_autofree char *present = read_or_empty (selector);
  Survey survey = {tree, selector, present, gg_tree_name_triggers (tree), {.burst = 1}, 0};

  if (mode != NULL)
    gg_selections_visit (tree, mode, &(GgSelections){64, look_at_trigger, &survey});
  return survey.state;
}

gboolean
gg_fire_software_trigger (const GgTree *tree, const GgTriggerState *state, GError **error)
{
  ArvGcNode *selector = state->is_software && !state->is_selected
                            ? gg_tree_look_up (tree, "TriggerSelector", NULL)
                            : NULL;
  g_autofree char *present = selector != NULL ? gg_node_read (selector, error) : NULL;

  if (selector != NULL && (present == NULL || !gg_node_write (selector, state->selection, error)))
    return FALSE;
  ArvGcNode *command = gg_tree_look_up (tree, "TriggerSoftware", error);
  GError *cause = NULL;
  /* Asking first whether it is available would delay it by a round trip or more. */
  if (ARV_IS_GC_COMMAND (command))
    arv_gc_command_execute (ARV_GC_COMMAND (command), &cause);
  gboolean ok = ARV_IS_GC_COMMAND (command)
                    ? gg_arv_ok (cause, "TriggerSoftware", error)
                    : command != NULL && gg_node_write (command, "1", error);
  if (selector != NULL)
    gg_node_write (selector, present, NULL);
  return ok;
}
