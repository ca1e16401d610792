/* The wildlife model: real animals on real landscapes, in steps of an hour to a week. */
#ifndef ES_WILDLIFE_MODEL_H
#define ES_WILDLIFE_MODEL_H

#include "sim/state.h"

extern const es_model ES_WILDLIFE;

#endif
