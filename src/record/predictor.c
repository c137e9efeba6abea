#include "record/predictor.h"

#include "platform/vectors.h"

#include <math.h>
#include <string.h>

#define MARGIN 2 /* groups on each side, for GG_MAX_DX */

/* The neighbours, the sample itself, and a 1. */
#define SELF GG_N_NEIGHBOURS
#define ONE (SELF + 1)
#define N_TERMS (ONE + 1)

#define MAX_POINTS 64 /* of one column in one row */

typedef double Moments[N_TERMS][N_TERMS];

static gsize
count_column_samples (const GgGrid *grid)
{
  return (gsize) grid->n_groups + 2 * MARGIN;
}

gsize
gg_window_count_samples (const GgGrid *grid)
{
  return (GG_N_WINDOW_ROWS * GG_MAX_COLUMNS + 1) * count_column_samples (grid);
}

void
gg_window_init (GgWindow *window, const GgGrid *grid, guint16 *memory)
{
  memset (memory, 0, gg_window_count_samples (grid) * sizeof *memory);
  *window = (GgWindow){*grid, gg_group_shapes[grid->kind], .predictions = memory};
  for (guint i = 0; i < GG_N_WINDOW_ROWS * GG_MAX_COLUMNS; i++)
    window->rows[i / GG_MAX_COLUMNS][i % GG_MAX_COLUMNS] =
        memory + (i + 1) * count_column_samples (grid) + MARGIN;
}

void
gg_window_advance (GgWindow *window)
{
  guint16 *oldest[GG_MAX_COLUMNS];

  memcpy (oldest, window->rows[GG_N_WINDOW_ROWS - 1], sizeof oldest);
  memmove (window->rows[1], window->rows[0], (GG_N_WINDOW_ROWS - 1) * sizeof oldest);
  memcpy (window->rows[0], oldest, sizeof oldest);
}

static void
find_neighbours (const GgWindow *window, guint column, const GgPredictor *predictor,
                 const guint16 **found)
{
  int n_columns = (int) window->shape.n_columns;

  for (int k = 0; k < GG_N_NEIGHBOURS; k++) {
    const GgNeighbour *neighbour = &predictor->neighbours[k];
    int x = MARGIN * n_columns + (int) column + neighbour->dx;
    /* Division by a variable would take as long as a short row. */
    int group = n_columns == 4 ? x / 4 : x / 3;
    found[k] = window->rows[neighbour->dy][x - group * n_columns] + (group - MARGIN);
  }
}

/* Sums may wrap, as only the bits above the fraction that a sample has are kept. For bytes those
 * fit 16 bits, of which a vector holds twice as many. */
static int
count_fraction_bits (const GgWindow *window)
{
  return window->shape.bits == 8 ? 8 : 12;
}

static GG_CLONED void
predict (const GgWindow *window, guint column, const GgPredictor *predictor)
{
  const guint16 *neighbours[GG_N_NEIGHBOURS];
  const GgPredictor own = *predictor;
  guint16 *predictions = window->predictions;
  gsize count = window->grid.n_groups;

  find_neighbours (window, column, predictor, neighbours);
  if (window->shape.bits == 8) {
    GG_INDEPENDENT
    for (gsize i = 0; i < count; i++) {
      guint16 sum = (guint16) own.bias;
      for (int k = 0; k < GG_N_NEIGHBOURS; k++)
        sum = (guint16) (sum + own.neighbours[k].weight * neighbours[k][i]);
      predictions[i] = sum >> 8;
    }
    return;
  }
  GG_INDEPENDENT
  for (gsize i = 0; i < count; i++) {
    guint32 sum = own.bias;
    for (int k = 0; k < GG_N_NEIGHBOURS; k++)
      sum += (guint32) own.neighbours[k].weight * neighbours[k][i];
    predictions[i] = (guint16) (sum >> 12);
  }
}

void
gg_window_predict (const GgWindow *window, guint column, const GgPredictor *predictor)
{
  predict (window, column, predictor);
}

/* The nearest ones, counted in pixels. */
static void
choose_neighbours (GgPredictor *predictor, guint column, guint n_columns, guint n_channels)
{
  gboolean is_taken[GG_N_WINDOW_ROWS][2 * GG_MAX_DX + 1] = {{0}};

  /* Of its own row, only columns of earlier turns are known. The order is its own inverse. */
  for (guint i = 0; i <= 2 * GG_MAX_DX; i++)
    is_taken[0][i] = gg_column_of_turn ((MARGIN * n_columns + column + i - GG_MAX_DX) %
                                        n_columns) >= gg_column_of_turn (column);
  for (GgNeighbour *chosen = predictor->neighbours; chosen < predictor->neighbours + SELF;
       chosen++) {
    int least = G_MAXINT;

    for (int dy = 0; dy < GG_N_WINDOW_ROWS; dy++)
      for (int dx = -GG_MAX_DX; dx <= GG_MAX_DX; dx++) {
        int distance = dx * dx + dy * dy * (int) (n_channels * n_channels);
        if (!is_taken[dy][dx + GG_MAX_DX] && distance < least) {
          least = distance;
          *chosen = (GgNeighbour){(gint8) dx, (guint8) dy, 0};
        }
      }
    is_taken[chosen->dy][chosen->dx + GG_MAX_DX] = TRUE;
  }
}

/* Four at a time, as the compiler may not reorder a sum by itself. */
typedef double Quad __attribute__ ((vector_size (4 * sizeof (double))));

/* Fills the triangle below the diagonal. */
static GG_CLONED void
add_moments (Moments moments, const GgWindow *window, guint column, const GgPredictor *predictor,
             gsize first, gsize step)
{
  const guint16 *sources[SELF + 1];
  Quad terms[N_TERMS][MAX_POINTS / 4];
  gsize n_quads = 0;

  find_neighbours (window, column, predictor, sources);
  sources[SELF] = window->rows[0][column];
  /* The margins' zeros would mislead. */
  for (gsize i = 1 + first; i + 3 * step + 1 < window->grid.n_groups && n_quads < MAX_POINTS / 4;
       i += 4 * step, n_quads++) {
    for (int k = 0; k <= SELF; k++)
      terms[k][n_quads] = (Quad){sources[k][i], sources[k][i + step], sources[k][i + 2 * step],
                                 sources[k][i + 3 * step]};
    terms[ONE][n_quads] = (Quad){1, 1, 1, 1};
  }
  for (int j = 0; j < N_TERMS; j++)
    for (int k = 0; k <= j; k++) {
      Quad sums = {0};
      for (gsize i = 0; i < n_quads; i++)
        sums += terms[j][i] * terms[k][i];
      moments[j][k] += sums[0] + sums[1] + (sums[2] + sums[3]);
    }
}

/* Gauss-Jordan elimination of the covariances, which leaves the weights in column SELF. */
static void
solve (Moments moments, GgPredictor *predictor, int n_fraction_bits)
{
  double count = MAX (moments[ONE][ONE], 1), unit = 1 << n_fraction_bits, carried = 0;
  double covariances[SELF][SELF + 1];

  for (int j = 0; j < SELF; j++) {
    for (int k = 0; k <= SELF; k++)
      covariances[j][k] =
          moments[MAX (j, k)][MIN (j, k)] - moments[ONE][j] * moments[ONE][k] / count;
    /* About the noise of rounding. It keeps a flat or noiseless picture solvable. */
    covariances[j][j] += 0.05 * count;
  }
  for (int pivot = 0; pivot < SELF; pivot++)
    for (int j = 0; j < SELF; j++) {
      double factor = j != pivot ? covariances[j][pivot] / covariances[pivot][pivot] : 0;
      for (int k = pivot; k <= SELF; k++)
        covariances[j][k] -= factor * covariances[pivot][k];
    }

  double bias = unit * (moments[ONE][SELF] / count + 0.5);
  for (int k = 0; k < SELF; k++) {
    double exact = unit * covariances[k][SELF] / covariances[k][k] + carried;
    exact = fmin (fmax (exact, -32767), 32767);
    predictor->neighbours[k].weight = (gint16) lrint (exact);
    carried = exact - predictor->neighbours[k].weight;
    bias -= predictor->neighbours[k].weight * moments[ONE][k] / count;
  }
  predictor->bias = (guint32) llrint (bias);
}

void
gg_predictors_fit (GgPredictors predictors, GgWindow *window, const guint8 *payload,
                   guint n_channels)
{
  const GgGrid *grid = &window->grid;
  guint n_columns = window->shape.n_columns;
  Moments moments[2][GG_MAX_COLUMNS] = {0};
  guint n_bands = MIN (CLAMP (grid->n_rows / 48, 8, 48), grid->n_rows / 4);
  gsize step = MAX (grid->n_groups / MAX_POINTS, MIN (grid->n_groups / 24, 6)) + 1;

  for (guint i = 0; i < 2 * n_columns; i++)
    choose_neighbours (&predictors[i % 2][i / 2], i / 2, n_columns, n_channels);
  for (gsize band = 0; band < n_bands; band++) {
    gsize top = (2 * band + 1) * (grid->n_rows - 4) / (2 * n_bands);

    for (gsize y = top; y < top + 4; y++) {
      gg_window_advance (window);
      gg_columns_split (grid, payload + y * grid->stride, window->rows[0]);
      for (guint column = 0; y >= top + 2 && column < n_columns; column++)
        add_moments (moments[y % 2][column], window, column, &predictors[y % 2][column],
                     band * 7 % step, step);
    }
  }
  for (guint i = 0; i < 2 * n_columns; i++)
    solve (moments[i % 2][i / 2], &predictors[i % 2][i / 2], count_fraction_bits (window));
}
