/* Honeybees, their colonies, and the plants that they pollinate. */
#ifndef ES_BEES_MODEL_H
#define ES_BEES_MODEL_H

#include "sim/state.h"

extern const es_model ES_BEES;

#endif
