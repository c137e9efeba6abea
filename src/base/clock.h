/* Clocks and deadlines. */
#pragma once

#include "platform/system.h"

#define GG_NS_PER_SECOND G_GINT64_CONSTANT (1000000000)

/* The end time for g_cond_wait_until(). A negative time-out never ends. */
static inline gint64
gg_deadline_us (gint64 timeout_us)
{
  const gint64 century_us = G_TIME_SPAN_DAY * 36525;
  return g_get_monotonic_time () + (timeout_us < 0 ? century_us : MIN (timeout_us, century_us));
}
