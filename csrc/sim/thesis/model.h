/* The model of Heinl et al. (2021): animals that eat, drink, hunt and breed, and their food. */
#ifndef ES_THESIS_MODEL_H
#define ES_THESIS_MODEL_H

#include "sim/state.h"

extern const es_model ES_THESIS;

#endif
