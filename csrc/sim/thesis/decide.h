/* The state table: what an animal does next. */
#ifndef ES_THESIS_DECIDE_H
#define ES_THESIS_DECIDE_H

#include "sim/thesis/actor.h"

void es_decide(es_actor *self);
/* For a step in which it does not sense. */
void es_carry_on(es_actor *self);

/* The shortcuts. The first sets each row's stride, and marks those that must decide whatever they see.
 * The second follows the scans, and lets those who are left alone go on eating. */
void es_forecast_decisions(const es_sim *sim, es_block *b);
void es_bid_for_meals(const es_sim *sim, es_worker *worker, es_block *b);
/* The tags that void a forecast, given the rest of a species' watchlist. */
uint32_t es_tags_of_interest(const es_watchlist *watchlist, int species, int drive, int sex);

#endif
