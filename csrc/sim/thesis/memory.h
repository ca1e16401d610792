/* Shores in view, and the places that an animal remembers. */
#ifndef ES_THESIS_MEMORY_H
#define ES_THESIS_MEMORY_H

#include "sim/thesis/actor.h"

/* Those that are due look for a shore to remember. One that sees a shore and wants water must decide. */
void es_notice_shores(const es_sim *sim, es_block *b);
void es_remember_food(const es_sim *sim, int32_t row, es_vec at);
/* Each sets the goal, or returns false if it knows of none. */
bool es_head_for_water(const es_actor *self);
bool es_head_for_remembered_water(const es_actor *self);
bool es_head_for_remembered_food(const es_actor *self);

#endif
