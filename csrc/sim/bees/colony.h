/* Stage: a colony's stores, its brood, and its adults' births and deaths. */
#ifndef ES_BEES_COLONY_H
#define ES_BEES_COLONY_H

#include "sim/bees/bees.h"

es_status es_tend_colonies(es_sim *sim);

es_status es_add_hive(es_sim *sim, int kind, es_vec at);
/* Takes up to that energy from the store, and returns the share of it that was there. */
double es_spend(const es_sim *sim, int32_t hive, double joules);
/* Books a bee's death with its hive. Its row is the caller's to remove. */
void es_count_bee_death(const es_sim *sim, int32_t row);

#endif
