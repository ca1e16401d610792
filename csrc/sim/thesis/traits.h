/* What follows from the scenario's numbers. */
#ifndef ES_THESIS_TRAITS_H
#define ES_THESIS_TRAITS_H

#include "sim/state.h"

void es_derive_traits(es_sim *sim);

#endif
