/* Which member of the family of kernels a pass takes, with what argument and grid. Nothing here
 * calls CUDA. */
#pragma once

#include "argument.h"
#include "members.h"

#include <stdbool.h>

typedef struct {
  GgKernel kernel;
  unsigned n_across, n_down, n_deep, n_threads;
  GgArgument argument;
} GgLaunch;

/* Developing takes up to three: the network if it is to be warped or resampled, the main one, and
 * the last pass of a resize. A band may take none. */
typedef struct {
  int count;
  GgLaunch at[3];
} GgLaunches;

/* `n_multiprocessors` are those of the GPU, for the kernels whose blocks take many tiles. */
void gg_choose_developing (const GgJob *job, int n_multiprocessors, GgLaunches *launches);
void gg_choose_statistics (const GgJob *job, int n_multiprocessors, GgLaunches *launches);
void gg_choose_averaging (const GgJob *job, GgLaunches *launches);

extern const GgMember gg_members[GG_N_KERNELS];

/* GG_N_KERNELS if none of that kind fits. */
GgKernel gg_find_member (GgKind kind, uint32_t traits);

/* For a kernel that always applies a matrix, and takes white to `full_scale` by it. */
void gg_scale_matrix (GgDevelop *develop, float full_scale);

/* Tests may have every job take the kernel that serves all outputs. */
extern bool gg_choose_general_kernels;
