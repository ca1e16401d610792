/* Wandering and sprinting. */
#ifndef ES_THESIS_GAITS_H
#define ES_THESIS_GAITS_H

#include "sim/thesis/actor.h"

void es_wander(const es_actor *self);
void es_sprint(es_actor *self);

#endif
