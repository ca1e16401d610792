/* Stage: pregnancies that are due end in a litter. */
#ifndef ES_THESIS_BIRTHS_H
#define ES_THESIS_BIRTHS_H

#include "sim/state.h"

es_status es_settle_births(es_sim *sim);

#endif
