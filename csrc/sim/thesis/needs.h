/* Stage: what time does to a body, in hunger, thirst, rest and age. */
#ifndef ES_THESIS_NEEDS_H
#define ES_THESIS_NEEDS_H

#include "sim/state.h"

es_status es_raise_needs(es_sim *sim);

#endif
