/* What follows from the scenario's numbers. */
#ifndef ES_THESIS_DERIVED_H
#define ES_THESIS_DERIVED_H

#include "sim/state.h"

void es_derive_from_config(es_sim *sim);

#endif
