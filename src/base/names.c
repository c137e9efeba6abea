#include "base/names.h"

#include <gpugrab/stream.h>

const char *
gg_state_get_name (GgState state)
{
  g_return_val_if_fail (state <= GG_STATE_ENDED, NULL);
  return gg_state_names[state];
}

const char *
gg_counter_get_name (GgCounter counter)
{
  g_return_val_if_fail (counter <= GG_COUNTER_CANCELLED, NULL);
  return gg_counter_names[counter];
}
