/* Runs jobs on the CPU. It needs none of a job's scratch. */
#pragma once

#include "backend/cpu/team.h"

typedef struct {
  const GgCpuVariant *variant;
  GgTeam *team;
} GgCpuRunner;

/* The fastest that this CPU can run. */
const GgCpuVariant *gg_cpu_choose_variant (void);

void gg_cpu_runner_init (GgCpuRunner *runner, const GgCpuVariant *variant, guint n_threads);
void gg_cpu_runner_clear (GgCpuRunner *runner);
void gg_cpu_runner_run (GgCpuRunner *runner, const GgJob *job);

/* On the calling thread alone. */
void gg_cpu_run_job (const GgJob *job);
