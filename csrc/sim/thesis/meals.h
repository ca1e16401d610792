/* Stage: eating. Drinking is here too, though it need not wait for a stage. */
#ifndef ES_THESIS_MEALS_H
#define ES_THESIS_MEALS_H

#include "sim/state.h"

es_status es_settle_meals(es_sim *sim);

/* Sets aside a worker's bids for food that is not its own to serve. */
void es_hand_over_meals(const es_sim *sim, int part, int parts);
/* Bids for the next mouthful of a meal under way. False if the meal is over. */
bool es_keep_eating(const es_sim *sim, es_worker *worker, int32_t row);
/* Takes what the eater wants and can get of a stock, and returns that amount. */
float es_devour(es_sim *sim, int32_t row, double *stock);
/* Those of a block that have reached their shore drink. Water is never contested. */
void es_drink_rows(const es_sim *sim, int32_t first, int count);

#endif
