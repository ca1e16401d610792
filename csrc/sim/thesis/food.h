/* Stage: food that grows and food that rots. */
#ifndef ES_THESIS_FOOD_H
#define ES_THESIS_FOOD_H

#include "sim/state.h"

es_status es_tend_food(es_sim *sim);

/* Places the scenario's own. */
es_status es_plant_food(es_sim *sim);
es_status es_plant_bushes(es_sim *sim, const es_arrivals *arrivals);
es_status es_plant_carrots(es_sim *sim, const es_arrivals *arrivals);
/* Fits the food to the present ground and capacities. */
es_status es_refit_food(es_sim *sim);
int32_t es_grass_patches(const es_sim *sim);
/* The row of the patch of finite grass at a point. */
int32_t es_grass_patch(const es_sim *sim, es_vec at);
/* Fills in a row of the counts. */
void es_count_food(const es_sim *sim, int32_t row);

#endif
