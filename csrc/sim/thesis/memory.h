/* Shores in view, and the places that an animal remembers. */
#ifndef ES_THESIS_MEMORY_H
#define ES_THESIS_MEMORY_H

#include "sim/thesis/actor.h"

/* The rows of a block that are due to look for a shore. */
typedef struct {
    es_subset rows;
    es_soundings water;
    es_survey surveys[ES_BLOCK];
} es_shore_lookers;

/* Looking takes three calls, and each starts loading what the next will read. The first picks those that are
 * due, and the second drops those far from water. In the third, the rest look for a shore to remember, and
 * one that sees a shore and wants water must decide. */
void es_pick_shore_lookers(const es_sim *sim, const es_block *b, es_shore_lookers *lookers);
void es_plan_surveys(const es_sim *sim, const es_block *b, es_shore_lookers *lookers);
void es_notice_shores(const es_sim *sim, es_block *b, es_shore_lookers *lookers);

void es_remember_food(const es_sim *sim, int32_t row, es_vec at);
/* Each sets the goal, or returns false if it knows of none. */
bool es_head_for_water(const es_actor *self);
bool es_head_for_remembered_water(const es_actor *self);
bool es_head_for_remembered_food(const es_actor *self);

#endif
