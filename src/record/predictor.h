/* A sample as a weighted sum of neighbours that are already known. The weights are fitted to each
 * frame, apart for each site of a mosaic. */
#pragma once

#include "record/columns.h"

#define GG_N_NEIGHBOURS 12
#define GG_MAX_DX 4
#define GG_N_WINDOW_ROWS 3

/* The next two are stored in recordings as they are. */
typedef struct {
  gint8 dx;  /* in samples, to the right */
  guint8 dy; /* in rows, upwards */
  gint16 weight;
} GgNeighbour;

typedef struct {
  GgNeighbour neighbours[GG_N_NEIGHBOURS];
  guint32 bias;
} GgPredictor;

/* For even and odd rows. */
typedef GgPredictor GgPredictors[2][GG_MAX_COLUMNS];

/* The columns of a row and of the two above it, with zeros all round. */
typedef struct {
  GgGrid grid;
  GgGroupShape shape;
  guint16 *rows[GG_N_WINDOW_ROWS][GG_MAX_COLUMNS]; /* the current one first */
  guint16 *predictions;
} GgWindow;

gsize gg_window_count_samples (const GgGrid *grid);
void gg_window_init (GgWindow *window, const GgGrid *grid, guint16 *memory);

/* Makes room for the next row. */
void gg_window_advance (GgWindow *window);

/* The column that is coded in this turn: the even ones first, so that the others have neighbours on
 * both sides. */
static inline guint
gg_column_of_turn (guint turn)
{
  return turn % 2 * 2 + turn / 2;
}

/* Fills `predictions`, modulo 2 to the samples' bits. */
void gg_window_predict (const GgWindow *window, guint column, const GgPredictor *predictor);

/* By least squares over a few rows. It uses the window up. */
void gg_predictors_fit (GgPredictors predictors, GgWindow *window, const guint8 *payload,
                        guint n_channels);
