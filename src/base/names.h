/* What the public enumerations are called in text, in the order of their values and ending in NULL.
 */
#pragma once

#include <stddef.h>

static const char *const gg_backend_names[] = {"auto", "cuda", "cpu", NULL};
static const char *const gg_policy_names[] = {"ordered", "latest", NULL};
static const char *const gg_upload_names[] = {"auto", "dma", "mapped", NULL};
static const char *const gg_priority_names[] = {"high", "normal", NULL};
static const char *const gg_receiver_names[] = {"aravis", "direct", "gentl", NULL};
static const char *const gg_buffers_names[] = {"announced", "producer", "copied", NULL};
static const char *const gg_memory_names[] = {"pageable", "registered", "allocated", NULL};
static const char *const gg_state_names[] = {"idle",     "starting", "running", "reconnecting",
                                             "stopping", "failed",   "ended",   NULL};
static const char *const gg_counter_names[] = {"delivered", "incomplete", "starved", "missed",
                                               "dropped",   "cancelled",  NULL};
static const char *const gg_exposure_state_names[] = {
    "off", "adjusting", "settled", "too dark", "too bright", "refused", NULL};
static const char *const gg_statistic_names[] = {"minimum", "maximum", "mean", "saturated",
                                                 "focus",   "balance", NULL};
