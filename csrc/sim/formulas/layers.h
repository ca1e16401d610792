/* Layers: rasters on the terrain's grid. One that follows others is computed when it is next read. */
#ifndef ES_FORMULAS_LAYERS_H
#define ES_FORMULAS_LAYERS_H

#include "sim/state.h"

/* Brings up to date the rasters that have a bit in `wanted`, and those that they follow. */
es_status es_refresh_layers(es_sim *sim, uint64_t wanted);
/* Gives each stock its first values. */
es_status es_fill_stocks(es_sim *sim);
es_status es_decay_stocks(es_sim *sim);
/* Adds an amount to the cell of each of some rows, in their order. */
es_status es_deposit(es_sim *sim, int32_t layer, const es_table *table, int32_t count, const int32_t *rows,
                     const double *amounts);
/* Writes a layer's present values, which must be up to date. */
void es_copy_layer(const es_sim *sim, int32_t layer, double *values);

#endif
