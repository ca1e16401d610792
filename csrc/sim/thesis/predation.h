/* Stage: hunters that touch their prey attack it. */
#ifndef ES_THESIS_PREDATION_H
#define ES_THESIS_PREDATION_H

#include "sim/state.h"

es_status es_settle_kills(es_sim *sim);

#endif
